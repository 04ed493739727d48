// Keys that press controls, and telling them from words that are typed outside a box.

import { TYPED, desk, hold, store, stored } from "./desk.js";
import { restartGlance } from "./glance.js";

// A letter that is no key shows that the reviewer is writing. Letters then do nothing until a pause this long.
const WRITING_PAUSE_MS = 1000;
// These are pressed on purpose even where the page has no control for them.
const HARMLESS = " phv";
let wroteAt = -Infinity;

const isWriting = () => performance.now() - wroteAt < WRITING_PAUSE_MS;
const isLetter = (event) => event.key.length === 1;

// Someone who came from another page of the desk by a key may have more keys on their way.
export const cameByKeyboard = Boolean(stored("keyboard"));

function isOutsideBoxes(event) {
  const modified = event.ctrlKey || event.metaKey || event.altKey || event.isComposing;
  return !modified && !event.target.matches(TYPED) && !document.querySelector("dialog[open]");
}

export const isShortcut = (event) => isOutsideBoxes(event) && !(isLetter(event) && isWriting());

// A control names its keys in data-key. Letters go by Shift alone, so Caps Lock changes nothing.
function controlFor(event) {
  const key = isLetter(event) ? event.key[event.shiftKey ? "toUpperCase" : "toLowerCase"]() : event.key;
  const controls = [...document.querySelectorAll("[data-key]")].filter((each) => !each.closest("[hidden]"));
  return controls.find((each) => each.dataset.key.split(" ").includes(key));
}

function leaveBox(event) {
  if (event.target.closest("dialog") || event.isComposing) return;
  if (event.key === "Escape" || (event.key === "Enter" && event.target.matches("[data-key]:not(textarea)"))) {
    event.preventDefault();
    event.target.blur();
  }
}

function passOverWriting(event, control) {
  if (control) hold(desk.stray);
  // Space would press a button that has the focus.
  if (event.key === " ") event.preventDefault();
  wroteAt = performance.now();
}

function press(event) {
  const control = controlFor(event);
  if (isLetter(event)) {
    restartGlance();
    const stray = isWriting() || !(control || HARMLESS.includes(event.key.toLowerCase()));
    if (stray && !control?.matches("textarea")) return passOverWriting(event, control);
  }
  const panning = event.key.startsWith("Arrow") && event.target.matches(".zoomed");
  if (!control || panning || event.repeat) return;
  event.preventDefault();
  hold();
  if (control.matches(TYPED)) control.focus();
  else control.click();
}

store("keyboard", false);
document.addEventListener("pointerdown", () => store("keyboard", false));
document.addEventListener("keydown", (event) => {
  store("keyboard", true);
  if (event.target.matches(TYPED)) leaveBox(event);
  else if (isOutsideBoxes(event)) press(event);
});
