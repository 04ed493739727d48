// Shows a photo large. The arrows, and the arrow keys, go through the page's other photos.

const zoom = document.getElementById("zoom");
const links = [...document.querySelectorAll("a[data-zoom]")];
let shown = 0;

function show(index) {
  shown = (index + links.length) % links.length;
  const link = links[shown];
  const picture = zoom.querySelector("img");
  picture.removeAttribute("src"); // Or the last photo would stand under this one's name while it loads.
  picture.src = link.href;
  zoom.querySelector("strong").textContent = link.dataset.zoom;
  zoom.querySelector("span").textContent = link.dataset.path;
}

document.addEventListener("click", (event) => {
  if (event.target === zoom) zoom.close();
  const step = event.target.closest("#zoom [data-step]");
  if (step) show(shown + Number(step.dataset.step));
  const index = links.indexOf(event.target.closest("a"));
  if (index < 0 || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  show(index);
  zoom.showModal();
});

zoom.addEventListener("keydown", ({ key }) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (step) show(shown + step);
});
zoom.addEventListener("close", () => links[shown].focus());
