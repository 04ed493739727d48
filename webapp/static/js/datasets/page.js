// Behaviour that all of a subject's dataset pages share.

const zoom = document.getElementById("zoom");
document.addEventListener("click", (event) => {
  if (event.target === zoom) zoom.close();
  const link = event.target.closest("a[data-zoom]");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const picture = zoom.querySelector("img");
  picture.removeAttribute("src");
  picture.src = link.href;
  zoom.querySelector("p").textContent = link.dataset.zoom;
  zoom.showModal();
});

// A fix reloads its page, which should not lose the reader's place among hundreds of photos.
const place = `scroll ${location.href}`;
document.addEventListener("submit", (event) => {
  if (!event.defaultPrevented && event.target.closest(".findings")) sessionStorage.setItem(place, scrollY);
});
if (place in sessionStorage) {
  scrollTo(0, Number(sessionStorage.getItem(place)));
  sessionStorage.removeItem(place);
}
