// A change reloads its page, which should lose neither the reader's place among hundreds of photos nor the way to undo it.

const key = `place ${location.href}`;
const fixes = [...document.querySelectorAll(".findings button")];
const undo = document.querySelector(".undo");
const lastEdit = undo?.action;

document.addEventListener("submit", (event) => {
  if (event.defaultPrevented || !event.target.closest("main section, #gallery")) return;
  sessionStorage.setItem(key, JSON.stringify({ top: scrollY, fix: fixes.indexOf(event.submitter), lastEdit }));
});

const place = JSON.parse(sessionStorage.getItem(key));
sessionStorage.removeItem(key);
if (place && !document.querySelector("main > .note:is(.error, .info)")) {
  undo?.classList.toggle("pinned", lastEdit !== place.lastEdit);
  fixes[place.fix]?.focus({ preventScroll: true });
  scrollTo(0, place.top);
}
