// A card's photos that were sent before. One that is in another field stays there until the scout moves it,
// since a card often still holds the photos of an earlier day.

import { sender, show } from "./app.js";
import { currentSession, OBSERVATIONS } from "./upload.js";

const words = document.getElementById("results").dataset;
const places = document.getElementById("place");
const moveAll = document.querySelector("#elsewhere button");
const movable = new Map(); // From a row's button to what it does.

const placeName = (farm, field) => places.querySelector(`[value="${field ? `${farm}:${field}` : farm}"]`)?.text ?? "…";
const naming = (text, name) => text.replace("{field}", () => name);

export function showRepeat({ element, values }, stored) {
  const [note, button] = [element.querySelector("small"), element.querySelector("button")];
  const differs = values.field && String(stored.field) !== values.field;
  note.textContent = differs ? naming(words.elsewhere, placeName(stored.farm, stored.field)) : words.repeat;
  if (!differs) return;
  const wanted = placeName(stored.farm, values.field);
  movable.set(button, async () => {
    await setField(stored.id, values.field);
    note.textContent = naming(words.moved, wanted);
  });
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
    button.disabled = true;
    try {
      await movable.get(button)?.();
      movable.delete(button);
      button.hidden = true;
    } catch {
      show("not-moved", true);
    }
    button.disabled = false;
    count();
  }
}

async function setField(id, field) {
  const { csrf } = await currentSession();
  const headers = { "Content-Type": "application/json", "X-CSRFToken": csrf, "X-Sender": sender };
  const response = await fetch(`${OBSERVATIONS}${id}/`, { method: "PATCH", headers, body: JSON.stringify({ field }) });
  if (String((await response.json()).field) !== field || !response.ok) throw new Error("It was not moved.");
}

moveAll.onclick = async () => {
  moveAll.disabled = true;
  await move([...movable.keys()]);
  moveAll.disabled = false;
};
