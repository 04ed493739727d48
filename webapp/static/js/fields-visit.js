// Counting plants with one thumb.

const form = document.getElementById("visit");

form.addEventListener("click", ({ target }) => {
  if (!target.dataset.step) return;
  const count = target.parentElement.querySelector("input");
  count.value = Math.max(0, Number(count.value) + Number(target.dataset.step));
});

// Sending with no signal would swap the counts for the browser's error page.
form.addEventListener("submit", (event) => {
  document.getElementById("no-signal").hidden = navigator.onLine;
  if (!navigator.onLine) event.preventDefault();
});
