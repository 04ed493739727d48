// Handing in a form: its entry goes to this device's disk first, and the outbox does the rest.

import { show } from "./app.js";
import { announce, flush, listen } from "./outbox.js";
import { addEntry } from "./storage.js";
import { currentSession, local, upload } from "./upload.js";

const SAVED_SHOWN_MS = 2500;
let awaited; // The id of the entry whose page opens when it is sent.

// Someone who has begun the next one is not led away from it.
export const stayHere = () => (awaited = undefined);

// Resolves to whether the entry is safe, so that its form may be emptied.
export async function save(entry) {
  try {
    await addEntry(entry);
  } catch {
    return sendDirectly(entry);
  }
  awaited = entry.id;
  show("not-saved", false);
  show("saved", true);
  setTimeout(show, SAVED_SHOWN_MS, "saved", false);
  scrollTo(0, 0);
  announce();
  flush();
  // Where the browser can: keep the entry when space runs short, and send it after the app is closed.
  navigator.storage?.persist?.();
  navigator.serviceWorker?.ready.then((worker) => worker.sync?.register("outbox")).catch(() => {});
  return true;
}

async function sendDirectly(entry) {
  const session = await currentSession();
  const { stored, cause } = session ? await upload(entry, session) : {};
  document.querySelector("#not-saved span").textContent = cause ?? "";
  show("not-saved", !stored);
  if (stored) location.assign(local(stored.page_url));
  return Boolean(stored);
}

for (const activity of ["click", "input"]) document.querySelector("main form").addEventListener(activity, stayHere);
listen(({ id, state, url }) => {
  if (!id || id !== awaited) return;
  if (url) location.assign(url);
  if (state === "refused") document.getElementById("queue").scrollIntoView();
});
