// Counting plants with one thumb.

const form = document.getElementById("visit");

// No disease can affect more plants than were inspected, and the browser says so before anything is sent.
export function limitCounts() {
  for (const count of form.querySelectorAll("[data-label]")) count.max = form.elements.inspected.value || count.max;
}

form.addEventListener("click", ({ target }) => {
  if (!target.dataset.step) return;
  const count = target.parentElement.querySelector("input");
  count.value = Math.max(0, Number(count.value) + Number(target.dataset.step));
  count.dispatchEvent(new Event("input", { bubbles: true }));
});
form.addEventListener("input", limitCounts);
limitCounts();
