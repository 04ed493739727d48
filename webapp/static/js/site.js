// Behaviour that any page can ask for with a data attribute.

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("change", (event) => {
  event.target.closest("form[data-submit-on-change]")?.requestSubmit();
});

document.addEventListener("click", (event) => {
  const field = event.target.closest("input[data-select]");
  field?.select();
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!menu.contains(event.target)) menu.open = false;
  }
});

document.addEventListener("keydown", (event) => {
  const menu = event.key === "Escape" && event.target.closest(".menu[open]");
  if (!menu) return;
  menu.open = false;
  menu.querySelector("summary").focus();
});

const trouble = document.getElementById("trouble");
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.successful) trouble.hidden = true;
});
for (const fault of ["htmx:sendError", "htmx:responseError"]) {
  document.addEventListener(fault, () => (trouble.hidden = false));
}
