// A page that shows what the queue sends names, in `data-refresh-when-sent`, the parts to draw anew after that.

import { listen } from "./outbox.js";
import { lastReceipt } from "./storage.js";

export function refreshWhenSent(sender, served) {
  const parts = document.querySelector("[data-refresh-when-sent]")?.dataset.refreshWhenSent.split(",");
  if (!parts) return;
  let [turn, due] = [Promise.resolve(), false];
  const refresh = () => {
    if (due) return;
    due = true;
    turn = turn.then(() => ((due = false), redraw(parts))).catch(() => {});
  };
  listen(({ state }) => state === "sent" && refresh());
  // Something may have gone while this page was loading, or before Back led to it again.
  const catchUp = async () => (await lastReceipt(sender).catch(() => 0)) >= served && refresh();
  addEventListener("pageshow", ({ persisted }) => persisted && catchUp());
  catchUp();
}

async function redraw(parts) {
  const response = await fetch(location.href, { redirect: "error", cache: "no-store" });
  if (!response.ok) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const selector of parts) {
    const [old, fresh] = [document, page].map((each) => each.querySelector(selector));
    if (!old || !fresh) continue;
    old.replaceWith(fresh);
    window.htmx?.process(fresh);
  }
  document.dispatchEvent(new Event("refreshed"));
}
