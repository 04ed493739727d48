// Selecting photos in the gallery: one by one, a run with Shift, the page, or every page.

const form = document.getElementById("gallery");
const boxes = [...form.querySelectorAll("[name=ids]")];
const wholePage = form.querySelector("[data-page]");
const everything = form.querySelector("[name=everything]");
const actions = form.querySelector(".actions");
let anchor = 0;
let shifted = false;

function tick(chosen, checked) {
  for (const box of chosen) box.checked = checked;
}

function show() {
  const ticked = boxes.filter((box) => box.checked).length;
  wholePage.checked = ticked === boxes.length;
  if (everything && !wholePage.checked) everything.checked = false;
  if (everything) everything.parentElement.hidden = !wholePage.checked;
  actions.hidden = !ticked;
  const count = everything?.checked ? Number(form.dataset.total) : ticked;
  form.querySelector("[data-count]").textContent = count.toLocaleString(document.documentElement.lang);
}

// The click that a label passes on to its checkbox has lost the Shift key in some browsers.
for (const type of ["pointerdown", "keydown"]) form.addEventListener(type, (event) => (shifted = event.shiftKey));

form.addEventListener("change", ({ target }) => {
  const index = boxes.indexOf(target);
  if (index >= 0) {
    if (shifted) tick(boxes.slice(Math.min(anchor, index), Math.max(anchor, index) + 1), target.checked);
    anchor = index;
  } else if (target === wholePage || target === everything) {
    tick(boxes, target.checked);
  }
  show();
});

// Enter would otherwise press the form's first button, whichever field it is typed in.
form.addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    tick(boxes, false);
    show();
  }
  if (event.key !== "Enter" || !event.target.matches("input, select")) return;
  event.preventDefault();
  if (event.target.type === "checkbox") actions.querySelector("select, button").focus();
  else event.target.closest(".pair").querySelector("button").click();
});

addEventListener("pageshow", show);
