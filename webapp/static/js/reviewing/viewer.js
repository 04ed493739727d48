// A case's photos: choosing one, zooming, panning, and the heat map beside it.

const ZOOMS = [1, 2.5, 6];
const DRAG_PIXELS = 5;
let heatWanted = false;

export function setUpViewer(viewer) {
  const figures = [...viewer.querySelectorAll("[data-photo]")];
  const thumbnails = [...viewer.querySelectorAll("[data-show]")];
  for (const [chosen, thumbnail] of thumbnails.entries()) {
    thumbnail.addEventListener("click", () => {
      for (const [index, figure] of figures.entries()) {
        figure.hidden = index !== chosen;
        thumbnails[index].ariaPressed = index === chosen;
        thumbnails[index].dataset.key = index === (chosen + 1) % figures.length ? "p" : "";
      }
    });
  }
  for (const figure of figures) {
    setUpZoom(figure.querySelector(".stage"), figure.querySelector("[data-zoom]"));
    figure.querySelector("[data-heat]")?.addEventListener("click", () => showHeat(viewer, !heatWanted));
  }
  showHeat(viewer, heatWanted);
}

// The choice holds for the cases that follow.
function showHeat(viewer, wanted) {
  heatWanted = wanted;
  for (const heat of viewer.querySelectorAll(".heat")) heat.hidden = !wanted;
  for (const button of viewer.querySelectorAll("[data-heat]")) button.ariaPressed = wanted;
}

function setUpZoom(stage, button) {
  let step = 0;
  let dragged = 0;

  // The point at (x, y) of the stage stays where it is.
  function zoom(x = stage.clientWidth / 2, y = stage.clientHeight / 2) {
    const [left, top, before] = [stage.scrollLeft, stage.scrollTop, ZOOMS[step]];
    step = (step + 1) % ZOOMS.length;
    const factor = ZOOMS[step] / before;
    stage.style.setProperty("--zoom", ZOOMS[step]);
    stage.classList.toggle("zoomed", step > 0);
    stage.scrollTo((left + x) * factor - x, (top + y) * factor - y);
    stage.focus({ preventScroll: true });
  }

  button.addEventListener("click", () => zoom());
  stage.addEventListener("pointerdown", () => (dragged = 0));
  stage.addEventListener("pointermove", (event) => {
    if (event.pointerType !== "mouse" || event.buttons !== 1) return;
    dragged += Math.hypot(event.movementX, event.movementY);
    stage.scrollBy(-event.movementX, -event.movementY);
  });
  stage.firstElementChild.addEventListener("click", (event) => {
    const { left, top } = stage.getBoundingClientRect();
    if (dragged < DRAG_PIXELS) zoom(event.clientX - left, event.clientY - top);
  });
}
