// The capture form: photos, hints on their quality, and where they were taken.

import { onDrop, onFiles } from "../files.js";
import { sender, show } from "./app.js";
import { apiValues, formValues, restoreValues, setUpChoices } from "./choices.js";
import { justTaken, locate, phoneValues } from "./phone.js";
import { measure } from "./quality.js";
import { preview, showQueue } from "./queue.js";
import { save, stayHere } from "./saving.js";
import { shrunk } from "./shrinking.js";
import { loadDraft, saveDraft } from "./storage.js";
import { copyOf, newId } from "./upload.js";

const kind = "observation";
const WAIT_FOR_POSITION_MS = 5000;
const form = document.getElementById("capture");
const limits = Object.fromEntries(Object.entries(form.dataset).map(([name, text]) => [name, Number(text)]));
const tiles = document.getElementById("shots");

let photos = []; // Each has blob and name; time and position if it was just taken; blurred and dark.
let correcting; // The id of the refused entry that the form replaces.
let locating;
let busy = false;

// A phone short of memory closes the page while its camera is open, so the form is kept as it grows.
function keepDraft() {
  if (!busy) saveDraft({ sender, kind, photos, correcting, form: formValues(form) }).catch(() => {});
}

function changed() {
  keepDraft();
  for (const image of tiles.querySelectorAll("img")) URL.revokeObjectURL(image.src);
  tiles.replaceChildren(...photos.map(tile));
  for (const fault of ["blurred", "dark"]) show(fault, photos.some((photo) => photo[fault]));
  show("pickers", photos.length < limits.most);
  form.elements.send.disabled = busy || !photos.length;
  const note = document.getElementById("position");
  const phone = photos.length ? phoneValues(photos) : {};
  const found = phone.phone_latitude === undefined ? (locating ? "locating" : "unlocated") : "located";
  note.textContent = note.dataset[phone.phone_time ? found : "gallery"];
  note.hidden = !photos.length;
}

function tile(photo) {
  const element = document.getElementById("shot").content.firstElementChild.cloneNode(true);
  preview(Object.assign(element.querySelector("img"), { alt: photo.name }), photo.blob);
  for (const mark of element.querySelectorAll("[data-mark]")) mark.hidden = !photo[mark.dataset.mark];
  element.querySelector("button").onclick = () => {
    photos = photos.filter((other) => other !== photo);
    changed();
    form.querySelector("[data-opens]").focus();
  };
  return element;
}

async function addFiles(files, byCamera) {
  stayHere();
  for (const note of ["too-large", "too-many"]) show(note, false);
  for (const file of files) {
    const blob = file.size <= limits.maxBytes && (await copyOf(file).catch(() => null));
    if (!blob?.size) show("too-large", true);
    else if (photos.length >= limits.most) show("too-many", true);
    else addPhoto({ blob, name: file.name }, byCamera && justTaken(file));
  }
}

async function addPhoto(photo, takenNow) {
  photos.push(photo);
  if (takenNow) {
    photo.time = new Date().toISOString();
    locating = locate().then((position) => {
      [photo.position, locating] = [position, undefined];
      changed();
    });
  }
  changed();
  const quality = await measure(photo.blob, limits.side).catch(() => null);
  photo.dark = quality?.brightness < limits.darkBelow;
  photo.blurred = !photo.dark && quality?.sharpness < limits.blurredBelow;
  if (photo.dark || photo.blurred) changed();
}

async function send(event) {
  event.preventDefault();
  if (busy || !photos.length) return;
  busy = form.inert = form.elements.send.disabled = true;
  await Promise.race([locating, new Promise((resolve) => setTimeout(resolve, WAIT_FOR_POSITION_MS))]);
  const values = formValues(form);
  if (values.smaller) for (const photo of photos) photo.blob = await shrunk(photo.blob);
  const entry = {
    id: (correcting ??= newId()),
    kind,
    sender,
    savedAt: Date.now(),
    title: form.elements.subject.selectedOptions[0].text,
    form: values,
    values: { ...apiValues(values), ...phoneValues(photos) },
    photos,
  };
  if (await save(entry)) startAfresh(values);
  busy = form.inert = false;
  changed();
}

function startAfresh({ subject, place, smaller }) {
  [photos, correcting] = [[], undefined];
  form.reset();
  restoreValues(form, { subject, place, smaller, placeChosenNow: false });
  for (const note of ["too-large", "too-many"]) show(note, false);
}

function restore(draft) {
  ({ photos, correcting } = draft);
  restoreValues(form, draft.form);
  changed();
}

function correct(entry, question) {
  if (photos.length && !confirm(question)) return;
  restore({ ...entry, correcting: entry.id });
  scrollTo(0, 0);
}

setUpChoices(form);
show("plain-http", !isSecureContext);
form.addEventListener("submit", send);
form.addEventListener("input", keepDraft);
form.addEventListener("invalid", ({ target }) => target.closest("details")?.setAttribute("open", ""), true);
onFiles(form, async (input) => {
  await addFiles([...input.files], input.id === "camera");
  input.value = "";
});
onDrop(document.getElementById("pickers"), (picked) => addFiles(picked.map(({ file }) => file)), () => show("too-large", true));
for (const [one, other] of [["severity", "severity_class"], ["severity_class", "severity"]]) {
  form.elements[one].addEventListener("input", () => (form.elements[other].value = ""));
}
addEventListener("beforeinstallprompt", (offer) => {
  show("install", true);
  document.getElementById("install").onclick = () => (show("install", false), offer.prompt());
});
const draft = await loadDraft(sender, kind).catch(() => null);
if (draft?.photos.length && !photos.length) restore(draft);
showQueue(kind, correct);
