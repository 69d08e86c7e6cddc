// The classes of a model, with their sizes. Picking one filters the results.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { number } from "../lib/words.js";

export function classPanel(address, classes, chosen, onPick) {
  const rows = [null, ...classes].map((label) => {
    const size = h("span.muted");
    get(`${address}/results`, { label, limit: 1 }).then(({ total }) => (size.textContent = number(total)));
    const input = h("input", {
      type: "radio",
      name: "class",
      checked: label === chosen,
      onchange: () => onPick(label),
    });
    return h("label.choice", input, h("span", label ?? "All classes"), size);
  });
  return h("div.classes", { role: "radiogroup", "aria-label": "Class" }, rows);
}
