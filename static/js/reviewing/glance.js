// Nothing is decided until its photo has been on screen for a moment in which no letter was pressed.
// A key that comes sooner was on its way before the reviewer could see what it would decide.

import { desk, hold, waitFor, waitsFor } from "./desk.js";

export const GLANCE_MS = 300;
let glance = {};

function arrival(photo) {
  return new Promise((arrived) => {
    if (photo.complete) arrived();
    for (const end of ["load", "error"]) photo.addEventListener(end, arrived, { once: true });
  });
}

export async function allowGlance(photos, ms = GLANCE_MS) {
  clearTimeout(glance.timer);
  const own = (glance = { ms });
  waitFor("glance", true);
  await Promise.all(photos.map(arrival));
  own.begun = true;
  if (own === glance) restartGlance();
}

export function restartGlance() {
  if (!waitsFor("glance") || !glance.begun) return;
  clearTimeout(glance.timer);
  if (glance.ms) glance.timer = setTimeout(waitFor, glance.ms, "glance", false);
  else waitFor("glance", false);
}

// Tells the reviewer where the answer is no.
export function mayDecide() {
  const early = waitsFor("glance") || waitsFor("action");
  if (early) hold(desk.early);
  return !early;
}
