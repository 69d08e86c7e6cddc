// What the page says when there is nothing to show, something went wrong, or something is under way.

import { fill, h, prose } from "../lib/dom.js";
import { rebuild } from "../lib/routes.js";
import { capitalized } from "../lib/words.js";

const TOAST_MILLISECONDS = { news: 3000, error: 9000 };
let toastTimer;

export function toast(message, tone = "news") {
  const place = fill(document.querySelector("#toast"), h("p", { class: tone }, prose(message)));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(place), TOAST_MILLISECONDS[tone]);
}

export function notice(tone, message, ...actions) {
  return h("div.notice", { class: tone, role: tone === "error" && "alert" }, h("p", prose(message)), actions);
}

export function emptyState(title, explanation, ...actions) {
  return h("div.empty", h("h2", title), h("p", prose(explanation)), h("div.row", actions));
}

export function errorState(error) {
  if (error.name !== "Problem" && error.name !== "AbortError") console.error(error);
  if (/_not_found$/.test(error.code)) {
    return emptyState("Not found", error.message, h("a.button", { href: "#/models" }, "See your models"));
  }
  return emptyState("That did not work", error.message, h("button", { onclick: rebuild }, "Try again"));
}

export function progressBar(onCancel) {
  const label = h("span", "Starting…");
  const bar = h("progress", { "aria-label": "Progress" });
  const cancel = onCancel && h("button.quiet.writes", { type: "button", onclick: onCancel }, "Cancel");
  const update = ({ stage, fraction }) => {
    label.textContent = `${capitalized(stage)}…`;
    if (fraction) bar.value = fraction;
    else bar.removeAttribute("value");
  };
  return { element: h("div.progress", h("div.row.spread", label, cancel), bar), update };
}

export const statusBadge = (status) => h("span.badge", { class: status }, capitalized(status));
