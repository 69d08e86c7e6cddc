// Estimates in plain words.

import { h } from "../lib/dom.js";
import { number, percent, span } from "../lib/words.js";

export function estimateList({ recall, precision, relevant_count, unread }) {
  const lines = [
    [recall, percent, "of the relevant ones are above the cut (recall)"],
    [precision, percent, "of those above the cut are relevant (precision)"],
    [relevant_count, number, "are relevant in all"],
    [unread, number, "relevant ones are still unread"],
  ].filter(([interval]) => interval);
  const items = lines.map(([interval, format, meaning]) => h("li", h("b", span(interval, format)), " ", meaning));
  return items.length > 0 && h("ul.estimates", items);
}

export function basisNote(basis) {
  return h("p.fine", `With 90% confidence, judging by your ${basis === "audit" ? "audit" : "examples"}.`);
}
