// A box on the start page that gathers the collections for one role: examples, pile or negatives.

import { h } from "../lib/dom.js";
import { number } from "../lib/words.js";
import { option } from "./controls.js";
import { dropZone } from "./importing.js";
import { Source } from "./source.js";

const MOST_NAMED = 3;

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

function nameFor(files) {
  const stems = files.map(({ name }) => name.replace(/(\.\w+)?(\.gz)?$/, ""));
  return stems.length > MOST_NAMED ? `${stems[0]} and ${stems.length - 1} more` : stems.join(" ");
}
