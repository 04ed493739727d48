// What the queue and a case share: keys, calls to the server, the report line, and the decisions to undo.

export const desk = document.getElementById("desk").dataset;
const reportLine = document.getElementById("report");
const undoButton = document.getElementById("undo");

// Kept for the life of the tab, so that they survive the step between the queue and a case.
const stored = (name) => JSON.parse(sessionStorage.getItem(`review-${desk.user}-${name}`));
const store = (name, value) => sessionStorage.setItem(`review-${desk.user}-${name}`, JSON.stringify(value));

export function report(text, tone = "good") {
  reportLine.textContent = text;
  reportLine.className = `note small ${tone}`;
  reportLine.hidden = !text;
  // On a phone, good news fades, so each report starts that afresh.
  for (const fading of reportLine.getAnimations()) fading.currentTime = 0;
  if (tone === "bad") reportLine.scrollIntoView({ block: "nearest" });
}

export function leaveFor(address, text, tone) {
  store("report", [text, tone]);
  location.assign(address);
  // Never settles, so that no further action starts on a page that is going.
  return new Promise(() => {});
}

export class Refused extends Error {
  constructor(status, body) {
    super(words(body) || desk.offline);
    this.status = status;
  }
}

const words = (body) => (body && typeof body === "object" ? Object.values(body).map(words).join(" ") : body);

export async function post(address, body) {
  const response = await fetch(address, {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-CSRFToken": desk.token },
    body: JSON.stringify(body),
  });
  const answer = await response.json().catch(() => null);
  if (!response.ok || !answer) throw new Refused(response.status, answer);
  return answer;
}

let busy = false;

// One action at a time: a key pressed early must not decide a case that is not on screen yet.
export async function act(action) {
  if (busy) return;
  busy = document.body.ariaBusy = true;
  try {
    await action();
  } catch (error) {
    report(error instanceof Refused ? error.message : desk.offline, "bad");
  } finally {
    busy = document.body.ariaBusy = false;
  }
}

function setUndoable(decisions) {
  store("undoable", decisions.slice(-50));
  undoButton.disabled = !decisions.length;
}

export function remember(reviews) {
  if (reviews.length) setUndoable([...(stored("undoable") ?? []), reviews.map((review) => review.id)]);
}

export function onUndo(show) {
  undoButton.addEventListener("click", () =>
    act(async () => {
      const decisions = stored("undoable");
      const result = await post(desk.undo, { reviews: decisions.pop() }).catch((error) => {
        if (error.status === 404) setUndoable(decisions);
        throw error;
      });
      setUndoable(decisions);
      await show(result.reviews, ...outcome(result.reviews.length ? desk.undone : "", result.skipped));
    }),
  );
}

// The report of a batch: its text and its tone.
export function outcome(done, skipped) {
  const causes = Object.values(skipped);
  return causes.length ? [`${done} ${desk.skipped} ${causes.length}. ${causes[0]}`, "warn"] : [done, "good"];
}

const TYPED = "input:not([type=checkbox]), textarea, select";

export function isShortcut(event) {
  const modified = event.ctrlKey || event.metaKey || event.altKey || event.isComposing;
  return !modified && !event.target.matches(TYPED) && !document.querySelector("dialog[open]");
}

// A control names its keys in data-key. Letters go by Shift alone, so Caps Lock changes nothing.
document.addEventListener("keydown", (event) => {
  if (event.target.matches(TYPED) && !event.target.closest("dialog") && !event.isComposing) {
    if (event.key === "Escape" || (event.key === "Enter" && event.target.matches("[data-key]:not(textarea)"))) {
      event.preventDefault();
      event.target.blur();
    }
    return;
  }
  const panning = event.key.startsWith("Arrow") && event.target.matches(".zoomed");
  if (!isShortcut(event) || panning || event.repeat) return;
  const key = event.key.length > 1 ? event.key : event.key[event.shiftKey ? "toUpperCase" : "toLowerCase"]();
  const control = [...document.querySelectorAll("[data-key]")].find(
    (each) => each.dataset.key.split(" ").includes(key) && !each.closest("[hidden]"),
  );
  if (!control) return;
  event.preventDefault();
  control.matches(TYPED) ? control.focus() : control.click();
});

document.getElementById("show-keys").addEventListener("click", () => document.getElementById("keys").showModal());
// A page that the browser kept for its Back button shows cases as they were, and may be mid-action.
addEventListener("pageshow", (event) => event.persisted && location.reload());
setUndoable(stored("undoable") ?? []);
report(...(stored("report") ?? [""]));
store("report", null);
