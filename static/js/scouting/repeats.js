// A card's photos that were sent before. One that is in another field stays there until the scout moves it,
// since a card often still holds the photos of an earlier day.

import { sender, show } from "./app.js";
import { currentSession, inWords, OBSERVATIONS } from "./upload.js";

const words = document.getElementById("results").dataset;
const places = document.getElementById("place");
const moveAll = document.querySelector("#elsewhere button");
const movable = new Map(); // From a row's button to the move that it makes.

const placeName = (farm, field) => places.querySelector(`[value="${field ? `${farm}:${field}` : farm}"]`)?.text ?? "…";
const naming = (text, name) => text.replace("{field}", () => name);

export function showRepeat({ element, values }, stored) {
  const [note, button] = [element.querySelector("small"), element.querySelector("button")];
  const differs = values.field && String(stored.field) !== values.field;
  note.textContent = differs ? naming(words.elsewhere, placeName(stored.farm, stored.field)) : words.repeat;
  // A field that is only remembered does not overrule the one that the photo's position gave.
  if (!differs || (values.habit && stored.latitude !== null)) return;
  const wanted = placeName(stored.farm, values.field);
  movable.set(button, { id: stored.id, field: values.field, note, moved: naming(words.moved, wanted) });
  Object.assign(button, { textContent: naming(words.move, wanted), hidden: false, onclick: () => move([button]) });
  count();
}

function count() {
  document.querySelector("#elsewhere strong").textContent = movable.size;
  show("elsewhere", movable.size);
}

async function move(buttons) {
  show("not-moved", false);
  for (const button of buttons) {
    if (!movable.has(button)) continue;
    const { id, field, note, moved } = movable.get(button);
    button.disabled = true;
    const cause = await setField(id, field).catch(() => words.unreachable);
    Object.assign(button, { disabled: false, hidden: !cause });
    if (cause) {
      document.querySelector("#not-moved span").textContent = cause;
      show("not-moved", true);
    } else {
      note.textContent = moved;
      movable.delete(button);
      count();
    }
  }
}

// Resolves to the cause of a refusal, or to null.
async function setField(id, field) {
  const session = await currentSession();
  if (session?.sender !== sender) return words.unreachable;
  const headers = { "Content-Type": "application/json", "X-CSRFToken": session.csrf, "X-Sender": sender };
  const response = await fetch(`${OBSERVATIONS}${id}/`, { method: "PATCH", headers, body: JSON.stringify({ field }) });
  const answer = await response.json();
  return response.ok ? null : inWords(answer);
}

moveAll.onclick = async () => {
  moveAll.disabled = true;
  await move([...movable.keys()]);
  moveAll.disabled = false;
};
