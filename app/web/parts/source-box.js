// A box on the start page that gathers the collections for one role: examples, pile or negatives.

import { h } from "../lib/dom.js";
import { number } from "../lib/words.js";
import { option } from "./controls.js";
import { dropZone } from "./importing.js";
import { Source } from "./source.js";

export function sourceBox({ title, hint, stored, ...shared }) {
  const sources = [];
  const list = h("ul.sources");
  const onRemove = (source) => {
    sources.splice(sources.indexOf(source), 1);
    source.element.remove();
    shared.onChange();
  };
  const add = (given) => {
    const source = new Source({ ...shared, ...given, onRemove });
    sources.push(source);
    list.append(source.element);
    return source.load();
  };
  const addFiles = (files, name = nameFor(files)) => add({ files, name });
  const onchange = ({ target }) => {
    add({ name: target.value });
    target.value = "";
  };
  const choices = stored.map(({ name, documents }) => option(name, `${name} (${number(documents)})`));
  const label = "Or use a stored collection";
  const picker = stored.length > 0 && h("select", { "aria-label": label, onchange }, option("", `${label}…`), choices);
  const head = h("div", h("h2", title), h("p.muted", hint));
  const element = h("section.panel.stack", { "aria-label": title }, head, list, dropZone(title, addFiles), picker);
  return { element, sources, addFiles };
}

function nameFor([first, ...others]) {
  const stem = first.name.replace(/(\.\w+)?(\.gz)?$/, "");
  return others.length ? `${stem} and ${others.length} more` : stem;
}
