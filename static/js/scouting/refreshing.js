// A page that shows what the queue sends names, in `data-refresh-when-sent`, the parts to draw anew after that.
// With `data-own-only`, only what is sent to that very page counts.

import { listen } from "./outbox.js";
import { lastReceipt } from "./storage.js";

export function refreshWhenSent(sender, served) {
  const asked = document.querySelector("[data-refresh-when-sent]")?.dataset;
  if (!asked) return;
  const parts = asked.refreshWhenSent.split(",");
  let [turn, due] = [Promise.resolve(), false];
  const refresh = () => {
    if (due) return;
    due = true;
    turn = turn.then(async () => {
      due = false;
      await redraw(parts).catch(() => {}); // The page stays as it is without a connection.
    });
  };
  listen(({ state, url }) => state === "sent" && (!("ownOnly" in asked) || url === location.pathname) && refresh());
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
