// The service worker: opens the forms without a connection, and sends after the app is closed.

import { flush } from "./outbox.js";
import { PAGE_CACHE } from "./storage.js";

const PATIENCE_MS = 4000;
// Pages that were opened from a copy. They take the kept assets without waiting for the network again.
const offlinePages = new Set();

export function serve(site) {
  const assetCache = `assets-${site.version}`;
  self.addEventListener("install", (event) => event.waitUntil(install(assetCache, site.assets)));
  self.addEventListener("activate", (event) => event.waitUntil(activate(assetCache)));
  self.addEventListener("sync", (event) => event.waitUntil(sendInBackground()));
  self.addEventListener("fetch", (event) => {
    const { method, mode, url } = event.request;
    const path = new URL(url).pathname;
    if (method !== "GET") {
      if (path === site.signOut) event.waitUntil(caches.delete(PAGE_CACHE));
    } else if (mode !== "navigate") {
      if (site.assets.includes(path)) event.respondWith(asset(event, assetCache));
    } else if (site.copies[path]) {
      event.respondWith(page(event, site.copies[path], networkOr));
    } else if (site.onlineOnly.some((start) => path.startsWith(start))) {
      event.respondWith(page(event, site.noConnection, (copy, request) => fetch(request).catch(() => copy)));
    }
  });
}

async function install(cacheName, assets) {
  const cache = await caches.open(cacheName);
  await cache.addAll(assets.map((path) => new Request(path, { cache: "no-cache" })));
  await renewCopies();
  await self.skipWaiting();
}

// New scripts may not fit the pages that were kept before. If this fails, the former worker stays with its own.
async function renewCopies() {
  const cache = await caches.open(PAGE_CACHE);
  const kept = await cache.keys();
  const fresh = await Promise.all(kept.map(({ url }) => fetch(url, { redirect: "error" })));
  if (!fresh.every(({ headers }) => headers.has("X-Sender"))) throw new Error("The pages could not be renewed.");
  await Promise.all(kept.map((request, index) => cache.put(request, fresh[index])));
}

async function activate(assetCache) {
  for (const name of await caches.keys()) {
    if (name !== assetCache && name !== PAGE_CACHE) await caches.delete(name);
  }
  await self.clients.claim();
}

async function sendInBackground() {
  if (await flush()) throw new Error("Entries are still waiting."); // So that the browser tries again.
}

async function page(event, copyAddress, fetchOr) {
  const copy = await caches.match(copyAddress, { cacheName: PAGE_CACHE, ignoreVary: true });
  const response = await fetchOr(copy, event.request);
  if (response === copy) offlinePages.add(event.resultingClientId);
  return response;
}

async function asset({ request, clientId }, cacheName) {
  const kept = await caches.match(request, { cacheName, ignoreVary: true });
  return kept && offlinePages.has(clientId) ? kept : networkOr(kept, request);
}

// A signal that is too weak to answer counts as none, and so does a proxy whose server is down.
function networkOr(kept, request) {
  if (!kept) return fetch(request);
  const answer = fetch(request).then((response) => (response.status < 500 ? response : kept), () => kept);
  return Promise.race([answer, new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, kept))]);
}
