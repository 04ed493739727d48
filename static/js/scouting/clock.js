// This device's clock may be wrong. What it last heard from the server lets the server put its readings right.

import { currentSession } from "./upload.js";

const KEY = "last-contact";
const YEAR_MS = 365 * 86_400_000;
// A page that was kept for later says only that it is no earlier now.
const served = { at: Date.parse(document.getElementById("app").dataset.served), offset: 0 };
let heard;

// `at` is the server's time, and `offset` how far this device's clock was behind it, both in milliseconds.
function lastContact() {
  const contact = heard ?? remembered() ?? served;
  return { ...contact, at: Math.max(contact.at, served.at) };
}

function remembered() {
  try {
    return JSON.parse(localStorage.getItem(KEY));
  } catch {
    return null;
  }
}

async function askServer() {
  const session = await currentSession();
  if (!session) return;
  heard = { at: Date.parse(session.now), offset: session.offset };
  localStorage.setItem(KEY, JSON.stringify(heard));
}

// A reading of the clock, to be sent as `phone_time` by an entry that has this `contact`.
export const stamp = () => ({ time: new Date().toISOString(), contact: lastContact() });

// The best guess at the true time. The clock may have been reset, or put right, since the last contact.
export function now() {
  const { at, offset } = lastContact();
  const likely = [Date.now() + offset, Date.now()].find((time) => time >= at && time < at + YEAR_MS);
  return new Date(likely ?? at);
}

askServer().catch(() => {}); // Where the browser forbids storage, this page alone knows.
