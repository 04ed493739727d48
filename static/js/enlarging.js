// A link with `data-enlarge` (its caption, and `data-path` beside it) opens its photo over the page.
// The arrows, and the arrow keys, go through the page's other photos.

const dialog = document.getElementById("enlarged");
let links = [];
let shown = 0;

function show(index) {
  shown = (index + links.length) % links.length;
  const { href, dataset } = links[shown];
  const picture = dialog.querySelector("img");
  picture.removeAttribute("src"); // Or the last photo would stand under this one's name while it loads.
  picture.src = href;
  dialog.querySelector("strong").textContent = dataset.enlarge;
  dialog.querySelector("span").textContent = dataset.path ?? "";
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-enlarge]");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  links = [...document.querySelectorAll("a[data-enlarge]")].filter((each) => !each.closest("details:not([open])"));
  for (const arrow of dialog.querySelectorAll("[data-step]")) arrow.hidden = links.length < 2;
  show(links.indexOf(link));
  dialog.showModal();
});

dialog.addEventListener("click", ({ target }) => {
  const arrow = target.closest("[data-step]");
  if (arrow) show(shown + Number(arrow.dataset.step));
  if (target === dialog) dialog.close();
});
dialog.addEventListener("keydown", ({ key }) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (step) show(shown + step);
});
dialog.addEventListener("close", () => links[shown]?.focus());
