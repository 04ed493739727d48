// An observation's page. Added photos go through the queue, and a half-typed comment is kept.

import { onFiles } from "../files.js";
import { sender, show } from "./app.js";
import { rememberedChoices } from "./choices.js";
import { showQueue } from "./queue.js";
import { save } from "./saving.js";
import { shrunk } from "./shrinking.js";
import { copyOf, newId } from "./upload.js";

const { observation, title, subject, place, maxBytes } = document.getElementById("added").dataset;
const COMMENT = `comment-${sender}-${observation}`;
const watched = new WeakSet();
let unsaved = []; // Photos that this device could neither keep nor send.

async function add(input) {
  const files = [...input.files];
  const copy = async (file) => file.size <= Number(maxBytes) && (await copyOf(file).catch(() => null));
  const copies = await Promise.all(files.map(async (file) => ({ blob: await copy(file), name: file.name })));
  input.value = "";
  const photos = copies.filter(({ blob }) => blob?.size);
  show("too-large", photos.length < files.length);
  await handIn(rememberedChoices().smaller ? await shrunk(photos) : photos);
}

async function handIn(more) {
  const photos = [...unsaved.splice(0), ...more];
  if (!photos.length) return;
  // With `form`, one that is refused can be sent as a new observation of the same field.
  const form = { subject, place, placeChosenNow: true };
  const entry = { id: newId(), kind: "photos", sender, savedAt: Date.now(), observation, title, form, photos };
  show("retry", false);
  show("adding", true);
  if (!(await save(entry))) unsaved.push(...photos);
  show("adding", false);
  show("retry", unsaved.length);
  document.getElementById("added").scrollIntoView({ block: "center" });
}

// The pickers are drawn anew with the answer.
function watchPickers() {
  const pickers = document.querySelector(".more-photos");
  if (!pickers || watched.has(pickers)) return;
  watched.add(pickers);
  onFiles(pickers, add);
}

// It outlasts deleting a photo, signing in again, and a phone that closes the page while its camera is open.
function keepComment() {
  const box = document.getElementById("comment-text");
  box.value ||= sessionStorage.getItem(COMMENT) ?? "";
  for (const leaving of ["visibilitychange", "pagehide"]) {
    addEventListener(leaving, () => sessionStorage.setItem(COMMENT, box.value));
  }
}

for (const change of ["htmx:afterSwap", "refreshed"]) document.addEventListener(change, watchPickers);
watchPickers();
document.querySelector("#retry [data-does=retry]").onclick = () => handIn([]);
document.querySelector("#retry [data-does=discard]").onclick = () => {
  unsaved = [];
  for (const note of ["retry", "not-saved"]) show(note, false);
};
addEventListener("beforeunload", (event) => unsaved.length && event.preventDefault());
showQueue();
try {
  keepComment();
} catch {
  // The browser forbids storage, so the comment lasts as long as the page.
}
