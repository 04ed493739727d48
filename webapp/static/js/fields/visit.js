// A new visit. Its counts are kept as they grow, since the scout leaves the page to photograph a plant.

import { sender, show } from "../scouting/app.js";
import { fill } from "../scouting/choices.js";
import { showQueue } from "../scouting/queue.js";
import { save } from "../scouting/saving.js";
import { loadDraft, saveDraft } from "../scouting/storage.js";
import { newId } from "../scouting/upload.js";
import { limitCounts } from "./tally.js";

const kind = "visit";
const form = document.getElementById("visit");
const { subject, field, day, inspected, note } = form.elements;
const formValues = () => Object.fromEntries(new FormData(form));
const counts = () => [...form.querySelectorAll("[data-label]:enabled")];
const begun = () => [inspected, note, ...counts()].some((input) => input.value);
let correcting; // The id of the refused entry that the form replaces.

// On the farm's calendar. The page may have been kept for days, so the server cannot say.
function today() {
  return new Date().toLocaleDateString("sv", { timeZone: form.dataset.zone }); // Sweden writes ISO dates.
}

function draw() {
  for (const diseases of form.querySelectorAll("[data-subject]")) {
    diseases.hidden = diseases.disabled = diseases.dataset.subject !== subject.value;
  }
  limitCounts();
}

function changed() {
  draw();
  saveDraft({ sender, kind, correcting, form: begun() && formValues() }).catch(() => {});
}

function startAfresh(values) {
  form.reset();
  correcting = undefined;
  fill(form, { day: today(), ...values });
  show("unfinished", false);
  draw();
}

function restore(draft) {
  startAfresh(draft.form);
  correcting = draft.correcting;
  changed();
}

function correct(entry, question) {
  if (begun() && !confirm(question)) return;
  restore({ ...entry, correcting: entry.id });
  scrollTo(0, 0);
}

async function send(event) {
  event.preventDefault();
  form.inert = true;
  const affected = Object.fromEntries(counts().map((count) => [count.dataset.label, Number(count.value)]));
  const facts = Object.fromEntries([subject, field, day, inspected, note].map(({ name, value }) => [name, value]));
  const entry = {
    id: (correcting ??= newId()),
    kind,
    sender,
    savedAt: Date.now(),
    title: field.selectedOptions[0].text,
    form: formValues(),
    values: { ...facts, affected, only_these: true },
    photos: [],
  };
  if (await save(entry)) startAfresh({ subject: subject.value });
  form.inert = false;
}

const asked = { field: new URLSearchParams(location.search).get("field") };
startAfresh(asked);
form.addEventListener("input", changed);
form.addEventListener("submit", send);
document.getElementById("start-again").onclick = () => {
  startAfresh(asked);
  changed();
};
const draft = await loadDraft(sender, kind).catch(() => null);
if (draft?.form && !begun()) {
  restore(draft);
  show("unfinished", true);
}
showQueue(kind, correct);
