// Working down the queue: each case is swapped in from a copy that was loaded while the last one showed.
// A case is never taken from under someone who is typing on it, since their next letters would be keys.

import { reopenChooser, setUpChooser } from "./chooser.js";
import { Refused, TYPED, act, callOffLeaving, desk, hold, leaveFor, onUndo, post, remember, report } from "./desk.js";
import { keepDraft, restoreDraft } from "./drafts.js";
import { GLANCE_MS, allowGlance, mayDecide } from "./glance.js";
import { cameByKeyboard } from "./keys.js";
import { commentSettled, returnUnsavedComment, takeComment } from "./thread.js";
import { setUpViewer } from "./viewer.js";

// A change or a standing decision has to be read, which takes longer than seeing a photo.
const READING_MS = 1000;
const trail = [];
let shown = document.getElementById("case");
let around;
// Whether the reviewer has entered or chosen anything since the present action began.
let entered = false;
// The report of a decision after which the case stayed open. Sending its comment moves on.
let lingering = null;

const commentBox = () => shown.querySelector("#comment-text");
const isTyping = () => document.activeElement.matches(`${TYPED}, #chooser[open] *`);
const isAtWork = () => isTyping() || entered;

function begin(action) {
  return act(async () => {
    entered = false;
    await commentSettled();
    await action();
  });
}

async function load(url) {
  const response = await fetch(`${url}body/`);
  const template = document.createElement("template");
  template.innerHTML = await response.text();
  const found = template.content.querySelector("#case");
  if (!found) return null;
  // Adopted by this document, its photos start to load.
  const loaded = document.adoptNode(found);
  loaded.querySelector(".stage img")?.decode().catch(() => {});
  return loaded;
}

function show(next) {
  const changed = next.dataset.url === shown.dataset.url;
  keepDraft(shown);
  shown.replaceWith(next);
  shown = next;
  lingering = null;
  history.replaceState(null, "", shown.dataset.url + location.search);
  htmx.process(shown);
  shown.querySelector("h1").focus({ preventScroll: true });
  scrollTo(0, 0);
  hold();
  setUp(changed ? READING_MS : GLANCE_MS);
}

// Resolves to whether the case is now shown. Without a copy, as after a lapsed sign-in, the server's page says why.
async function visit(url, loaded) {
  const next = (await loaded) ?? (await load(url));
  await commentSettled();
  if (isAtWork()) return false;
  if (next) show(next);
  else await leaveFor(url + location.search, "");
  return Boolean(next);
}

// A case that is left as it was keeps its old state, so the server refuses a decision on it.
async function refresh(cause) {
  await visit(shown.dataset.url);
  report(cause, "warn");
}

async function lookAround(article) {
  const { seen, url } = article.dataset;
  const answer = await post(`${url}opened/${location.search}`, {});
  const colleagues = article.querySelector("#colleagues");
  colleagues.textContent = answer.colleagues;
  colleagues.hidden = !answer.colleagues;
  Object.assign(document.getElementById("count"), { hidden: false, textContent: answer.count });
  if (article === shown && ![seen, article.dataset.seen].includes(answer.state)) begin(() => refresh(desk.changed));
  return { ...answer, loaded: answer.next && load(answer.next).catch(() => null) };
}

const neighbours = async () => (await around) ?? lookAround(shown);

function noneIfDeleted(error) {
  if (error.status !== 404) throw error;
  return {};
}

// Resolves only if the reviewer starts to type before the queue arrives.
async function toQueue(text) {
  const [remark, tone] = commentBox().value ? [desk.unsent, "warn"] : [desk.end, "good"];
  leaveFor(desk.queue + location.search, `${text} ${remark}`, tone);
  await new Promise((typing) => shown.addEventListener("focusin", () => isTyping() && typing()));
  callOffLeaving();
}

function reportMove(moved, text, unsent) {
  if (!moved) report(desk.stayed, "warn");
  else if (unsent) report(`${text} ${desk.unsent}`, "warn");
  else report(text);
}

// Resolves to whether the case was left.
async function forward(text) {
  const [left, box] = [shown.dataset.url, commentBox()];
  const { next, loaded } = await neighbours().catch(noneIfDeleted);
  await commentSettled();
  if (!next && !isAtWork()) await toQueue(text);
  const moved = Boolean(next) && (await visit(next, loaded));
  if (moved) trail.push(left);
  reportMove(moved, text, box.value);
  return moved;
}

async function back() {
  const box = commentBox();
  const url = trail.at(-1) ?? (await neighbours()).previous;
  if (!url) return report("");
  const moved = await visit(url);
  if (moved) trail.pop();
  reportMove(moved, "", box.value);
}

function decide(choice) {
  const severity = shown.querySelector("#severity");
  if (severity && !severity.reportValidity()) return;
  if (mayDecide()) return begin(() => save(choice));
  if (choice.labels) reopenChooser(shown, desk.early);
}

async function save(choice) {
  const comment = takeComment(commentBox());
  const review = await post(shown.dataset.review, {
    ...choice,
    seen: shown.dataset.seen,
    comment: comment.text,
    severity: shown.querySelector("#severity")?.value || null,
    severity_class: shown.querySelector("#severity-class")?.value || null,
    left_out: [...shown.querySelectorAll("[name=left_out]:checked")].map((box) => box.value),
  }).catch((error) => {
    comment.putBack();
    return explainRefusal(error, choice);
  });
  shown.dataset.seen = review.state;
  remember([review]);
  const text = `${desk.saved} · ${review.summary}.`;
  if (await forward(text)) return;
  lingering = text;
  report(`${desk.decided} · ${review.summary}. ${desk.stayed}`, "info");
}

async function explainRefusal(error, choice) {
  const cause = error instanceof Refused ? error.message : desk.offline;
  if (error.status === 409) await refresh(cause);
  else if (choice.labels && !isTyping()) reopenChooser(shown, cause);
  throw error;
}

function setUp(glanceMs) {
  restoreDraft(shown);
  setUpViewer(shown);
  setUpChooser(shown, decide);
  for (const button of shown.querySelectorAll("[data-label], [data-outcome]")) {
    const { label, outcome } = button.dataset;
    // A double click would decide the next case too, unseen.
    button.addEventListener("click", (event) => event.detail < 2 && decide({ label, outcome }));
  }
  const ratings = shown.querySelectorAll(".rating [name]");
  for (const [index, rating] of ratings.entries()) {
    rating.addEventListener("input", () => (ratings[1 - index].value = ""));
  }
  const toRead = glanceMs && shown.querySelector("#decision");
  allowGlance([...shown.querySelectorAll("[data-photo]:not([hidden]) .stage img")], toRead ? READING_MS : glanceMs);
  around = lookAround(shown).catch(() => null);
}

document.addEventListener("input", () => (entered = true));
document.addEventListener("comment-saved", () => {
  entered = Boolean(commentBox().value);
  if (lingering && !isAtWork()) begin(() => forward(lingering));
});
addEventListener("pagehide", () => {
  returnUnsavedComment();
  keepDraft(shown);
});
document.getElementById("next").addEventListener("click", () => begin(() => forward("")));
document.getElementById("previous").addEventListener("click", () => begin(back));
onUndo(async (reviews, ...outcome) => {
  if (reviews.length) {
    const url = `${desk.queue}${reviews.at(-1).observation}/`;
    entered = false;
    if ((await visit(url)) && trail.at(-1) === url) trail.pop();
  }
  report(...outcome);
});
setUp(cameByKeyboard ? GLANCE_MS : 0);
