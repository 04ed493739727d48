// On every signed-in page: keeps sending what waits, and keeps the app ready to open offline.

import { flush, listen } from "./outbox.js";
import { entries, PAGE_CACHE, PAGE_KEY } from "./storage.js";

const RETRY_MS = 15_000;
const COPY_LASTS_MS = 3_600_000;
const app = document.getElementById("app").dataset;
const onCapturePage = Boolean(document.getElementById("capture"));

export const sender = app.sender;

async function keepSending() {
  await flush();
  setTimeout(keepSending, RETRY_MS);
}

// The copy names its person and lists their fields, so another's never outlives this login.
async function keepOfflineCopy() {
  const cache = await caches.open(PAGE_CACHE);
  const kept = await cache.match(PAGE_KEY, { ignoreVary: true });
  if (kept?.headers.get("X-Sender") !== sender) await cache.delete(PAGE_KEY, { ignoreVary: true });
  else if (!onCapturePage && Date.now() - Date.parse(kept.headers.get("Date")) < COPY_LASTS_MS) return;
  const fresh = await fetch(PAGE_KEY, { redirect: "error" });
  if (fresh.headers.has("X-Sender")) await cache.put(PAGE_KEY, fresh);
}

const note = document.getElementById("unsent-note").content.firstElementChild;

async function showUnsent() {
  const count = (await entries().catch(() => [])).filter((entry) => entry.sender === sender).length;
  note.querySelector("strong").textContent = count;
  if (count) document.getElementById("main").prepend(note);
  else note.remove();
}

keepSending();
addEventListener("online", flush);
document.addEventListener("visibilitychange", () => document.hidden || flush());
showUnsent();
listen(showUnsent);
if (navigator.serviceWorker) {
  // Both fail without a connection, and what is already kept stays.
  Promise.allSettled([navigator.serviceWorker.register(app.worker, { type: "module" }), keepOfflineCopy()]);
}
