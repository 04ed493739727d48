// The queue as a grid: move, tick, and confirm many cases at once.

import { act, desk, isShortcut, leaveFor, onUndo, outcome, post, remember } from "./desk.js";

const grid = document.getElementById("cases");
const reload = (...report) => leaveFor(location.pathname + location.search, ...report);
const ticked = () => [...grid.querySelectorAll("input:checked")];

function count() {
  document.getElementById("ticked").textContent = ticked().length;
  document.getElementById("confirm").disabled = !ticked().length;
}

function tickRoutine() {
  const routine = [...grid.querySelectorAll("[data-routine]")];
  const clearing = routine.every((box) => box.checked);
  for (const box of clearing ? ticked() : routine) box.checked = !clearing;
  count();
}

async function confirmTicked() {
  const cases = ticked().map((box) => ({ id: box.value, seen: box.dataset.seen }));
  const { reviews, skipped } = await post(grid.dataset.confirmMany, { cases });
  remember(reviews);
  await reload(...outcome(`${desk.confirmed} ${reviews.length}.`, skipped));
}

function move(event) {
  if (!isShortcut(event)) return;
  const tiles = [...grid.children];
  const tile = event.target.closest("#cases > li");
  const across = tiles.filter((each) => each.offsetTop === tiles[0].offsetTop).length;
  const step = { ArrowRight: 1, ArrowLeft: -1, ArrowDown: across, ArrowUp: -across }[event.key];
  if (step) tiles[tile ? tiles.indexOf(tile) + step : 0]?.querySelector("a").focus();
  else if (event.key === " " && tile && event.target.matches("a")) tile.querySelector("input")?.click();
  else return;
  event.preventDefault();
}

onUndo((_reviews, ...report) => reload(...report));
if (grid) {
  grid.addEventListener("change", count);
  document.addEventListener("keydown", move);
  document.getElementById("tick-all").addEventListener("click", tickRoutine);
  document.getElementById("confirm").addEventListener("click", () => act(confirmTicked));
}
