// A case's photos: choosing one, zooming, panning, and the heat map or a similar photo beside it.

const ZOOMS = [1, 2.5, 6];
const DRAG_PIXELS = 5;
let heatWanted = false;

export function setUpViewer(article) {
  const figures = [...article.querySelectorAll("[data-photo]")];
  const thumbnails = [...article.querySelectorAll("[data-show]")];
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
    figure.querySelector("[data-heat]")?.addEventListener("click", () => showBeside(article, !heatWanted));
  }
  for (const similar of article.querySelectorAll("[data-compare]")) {
    similar.addEventListener("click", () => showBeside(article, false, similar.ariaPressed === "true" ? null : similar));
  }
  showBeside(article, heatWanted);
}

// The heat map, a similar photo or neither. A wish for the heat map holds for the cases that follow.
function showBeside(article, heat, similar = null) {
  heatWanted = heat;
  for (const pane of article.querySelectorAll(".heat")) pane.hidden = !heat;
  for (const button of article.querySelectorAll("[data-heat]")) button.ariaPressed = heat;
  for (const pane of article.querySelectorAll(".compared")) {
    pane.hidden = !similar;
    if (!similar) continue;
    pane.querySelector("img").src = similar.dataset.compare;
    pane.querySelector("span").textContent = similar.textContent;
    pane.parentElement.scrollIntoView({ block: "nearest" });
  }
  // V presses the next one, and on the last one puts it away.
  const buttons = [...article.querySelectorAll("[data-compare]")];
  const next = buttons[buttons.indexOf(similar) + 1] ?? similar;
  for (const button of buttons) {
    button.ariaPressed = button === similar;
    button.dataset.key = button === next ? "v" : "";
  }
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
