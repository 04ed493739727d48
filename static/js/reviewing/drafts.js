// What was entered on a case is there again on coming back to it, for the life of the tab.

import { store, stored } from "./desk.js";

const ENTRIES = "#comment-text, #severity, #severity-class, [name=left_out]";
const KEPT = 200;

const isTouched = (entry) => (entry.type === "checkbox" ? entry.checked !== entry.defaultChecked : entry.value);

export function keepDraft(article) {
  const { url } = article.dataset;
  const touched = [...article.querySelectorAll(ENTRIES)].filter(isTouched);
  const entries = touched.map(({ id, value, checked }) => [id, { value, checked }]);
  const others = (stored("drafts") ?? []).filter((draft) => draft.url !== url);
  store("drafts", entries.length ? [...others, { url, entries }].slice(-KEPT) : others);
}

export function restoreDraft(article) {
  const draft = stored("drafts")?.find(({ url }) => url === article.dataset.url);
  for (const [id, entry] of draft?.entries ?? []) Object.assign(article.querySelector(`#${id}`) ?? {}, entry);
  // A comment returns to its box when the server's answer is lost, though it may have arrived.
  const box = article.querySelector("#comment-text");
  if (box.value.trim() === article.querySelector("#history > :last-child .note")?.textContent) box.value = "";
}
