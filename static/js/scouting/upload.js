// One attempt to send one entry. The server stores an id or an added photo once, so an attempt may always be repeated.

import { keepReceipt } from "./storage.js";

export const OBSERVATIONS = "/api/v1/observations/";
const VISITS = "/api/v1/visits/";
const SESSION = "/send/session/";
const PATIENCE_MS = 60_000;
const SLOWEST_BYTES_A_MS = 4;

// crypto.randomUUID exists only under HTTPS.
export function newId() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  bytes[6] = 0x40 | (bytes[6] & 0x0f);
  bytes[8] = 0x80 | (bytes[8] & 0x3f);
  const hex = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  return hex.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

// A file that a picker hands over may be gone or unreadable later, so its bytes are copied.
export async function copyOf(file) {
  return new Blob([await file.arrayBuffer()], { type: file.type });
}

// {sender, csrf} of whoever is signed in (sender is null for nobody), or null without a connection.
// With them come the server's time, `now`, and the `offset` in milliseconds by which this device's clock is behind it.
export async function currentSession() {
  try {
    const response = await fetch(SESSION, { signal: AbortSignal.timeout(20_000) });
    const session = response.ok ? await response.json() : null;
    return session && { ...session, offset: Date.parse(session.now) - Date.now() };
  } catch {
    return null;
  }
}

export const bytesOf = (photos) => photos.reduce((sum, { blob }) => sum + blob.size, 0);

// The outcome is "sent" (with what is stored), "refused" (with a cause), or "later" where another attempt may succeed.
export async function upload(entry, session) {
  const [address, body] = requestFor(entry);
  const headers = { "X-CSRFToken": session.csrf, "X-Sender": entry.sender, ...clockHeaders(entry, session) };
  const signal = AbortSignal.timeout(PATIENCE_MS + Math.ceil(bytesOf(entry.photos) / SLOWEST_BYTES_A_MS));
  try {
    const result = await outcomeOf(await fetch(address, { method: "POST", headers, body, signal }));
    if (result.stored) await keepReceipt(entry.sender, Date.now() + session.offset).catch(() => {});
    return result;
  } catch {
    return { outcome: "later" };
  }
}

function requestFor(entry) {
  if (entry.kind === "visit") return [VISITS, asJson(entry)];
  return [entry.kind === "photos" ? `${OBSERVATIONS}${entry.observation}/photos/` : OBSERVATIONS, asForm(entry)];
}

function clockHeaders({ contact }, session) {
  const seconds = ({ offset }) => Math.round(offset / 1000);
  const earlier = contact && {
    "X-Last-Contact": new Date(contact.at).toISOString(),
    "X-Last-Clock-Offset": seconds(contact),
  };
  return { "X-Clock-Offset": seconds(session), ...earlier };
}

const asJson = ({ id, values }) => new Blob([JSON.stringify({ id, ...values })], { type: "application/json" });

function asForm({ id, values, photos }) {
  const body = new FormData();
  for (const [name, value] of Object.entries({ id, ...values })) {
    if (value !== "" && value != null) body.append(name, value);
  }
  for (const { blob, name, original } of photos) {
    body.append("photos", blob, name || "photo");
    body.append("originals", original ?? "");
  }
  return body;
}

// The server's own name for itself may not be the one that this device reaches it by.
export const local = (url) => url && new URL(url).pathname;

// Only the server's own JSON counts as a receipt: a Wi-Fi login page answers 200 too.
async function outcomeOf(response) {
  const { status } = response;
  if (status >= 500 || [401, 403, 408, 429].includes(status)) return { outcome: "later" };
  const answer = await response.json().catch(() => null);
  if (response.ok) return answer?.id ? { outcome: "sent", stored: answer } : { outcome: "later" };
  if (status === 410 && answer) return { outcome: "sent" };
  return { outcome: "refused", cause: answer ? inWords(answer) : `${status} ${response.statusText}` };
}

export function inWords(errors) {
  if (typeof errors === "string") return errors;
  const plain = /^(detail|non_field_errors|farm|field|\d+)$/;
  const named = ([key, value]) => (plain.test(key) ? "" : `${key}: `) + inWords(value);
  return Object.entries(errors).map(named).join(" ");
}
