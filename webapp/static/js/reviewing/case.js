// Working down the queue: each case is swapped in from a copy that was loaded while the last one showed.

import { setUpChooser } from "./chooser.js";
import { Refused, act, desk, leaveFor, onUndo, post, remember, report } from "./desk.js";
import { setUpViewer } from "./viewer.js";

const ENTRIES = "#comment-text, #severity, #severity-class, [name=left_out]";
const PAUSE_MS = 700;
const drafts = new Map();
const trail = [];
let shown = document.getElementById("case");
let around;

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

// What was typed on a case is there again on coming back to it.
function show(next) {
  const entries = [...shown.querySelectorAll(ENTRIES)];
  drafts.set(shown.dataset.url, entries.map(({ id, value, checked }) => [id, { value, checked }]));
  shown.replaceWith(next);
  shown = next;
  for (const [id, entry] of drafts.get(shown.dataset.url) ?? []) Object.assign(document.getElementById(id) ?? {}, entry);
  history.replaceState(null, "", shown.dataset.url + location.search);
  htmx.process(shown);
  shown.querySelector("h1").focus({ preventScroll: true });
  scrollTo(0, 0);
  setUp();
}

// Without a copy of the case, as after a lapsed sign-in, the server's own page says why.
async function visit(url, loaded) {
  const next = (await loaded) ?? (await load(url));
  next ? show(next) : await leaveFor(url + location.search, "");
}

// Keys wait a moment, so that one meant for the case as it was does not land on what it has become.
async function refresh(cause) {
  await visit(shown.dataset.url);
  report(cause, "warn");
  await new Promise((resume) => setTimeout(resume, PAUSE_MS));
}

async function lookAround(article) {
  const answer = await post(`${article.dataset.url}opened/${location.search}`, {});
  const colleagues = article.querySelector("#colleagues");
  colleagues.textContent = answer.colleagues;
  colleagues.hidden = !answer.colleagues;
  Object.assign(document.getElementById("count"), { hidden: false, textContent: answer.count });
  if (answer.state !== article.dataset.seen && article === shown) act(() => refresh(desk.changed));
  return { ...answer, loaded: answer.next && load(answer.next).catch(() => null) };
}

const neighbours = async () => (await around) ?? lookAround(shown);
const toQueue = (text) => leaveFor(desk.queue + location.search, text);

async function forward(text) {
  const { next, loaded } = await neighbours().catch((error) => (error.status === 404 ? toQueue(text) : Promise.reject(error)));
  if (!next) return toQueue(`${text} ${desk.end}`);
  trail.push(shown.dataset.url);
  await visit(next, loaded);
  report(text);
}

async function back() {
  const url = trail.pop() ?? (await neighbours()).previous;
  if (url) await visit(url);
  report("");
}

async function decide(choice) {
  const [comment, severity, scale] = ["comment-text", "severity", "severity-class"].map((id) => document.getElementById(id));
  if (severity && !severity.validity.valid) {
    shown.querySelector("#chooser").close();
    return severity.reportValidity();
  }
  const review = await post(shown.dataset.review, {
    ...choice,
    seen: shown.dataset.seen,
    comment: comment.value,
    severity: severity?.value || null,
    severity_class: scale?.value || null,
    left_out: [...shown.querySelectorAll("[name=left_out]:checked")].map((box) => box.value),
  }).catch(explainRefusal);
  comment.value = "";
  remember([review]);
  await forward(`${desk.saved} · ${review.summary}.`);
}

async function explainRefusal(error) {
  if (error.status === 409) await refresh(error.message);
  const line = shown.querySelector("#chooser[open] [role=alert]");
  if (line) Object.assign(line, { hidden: false, textContent: error instanceof Refused ? error.message : desk.offline });
  throw error;
}

function setUp() {
  setUpViewer(shown);
  setUpChooser(shown, (choice) => act(() => decide(choice)));
  for (const button of shown.querySelectorAll("[data-label], [data-outcome]")) {
    const { label, outcome } = button.dataset;
    // A double click would decide the next case too, unseen.
    button.addEventListener("click", (event) => event.detail < 2 && act(() => decide({ label, outcome })));
  }
  const ratings = shown.querySelectorAll(".rating [name]");
  for (const [index, rating] of ratings.entries()) rating.addEventListener("input", () => (ratings[1 - index].value = ""));
  around = lookAround(shown).catch(() => null);
}

document.addEventListener("keydown", (event) => {
  if (event.target.id !== "comment-text" || event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.target.form.requestSubmit();
  event.target.blur();
});
document.getElementById("next").addEventListener("click", () => act(() => forward("")));
document.getElementById("previous").addEventListener("click", () => act(back));
onUndo(async (reviews, ...outcome) => {
  if (reviews.length) {
    const url = `${desk.queue}${reviews.at(-1).observation}/`;
    if (trail.at(-1) === url) trail.pop();
    await visit(url);
  }
  report(...outcome);
});
setUp();
