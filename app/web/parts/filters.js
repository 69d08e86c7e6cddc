// Filters by words and by fields. They live in the address.

import { get, path } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { remember } from "../lib/routes.js";
import { ask, field, option } from "./controls.js";

const SIGNS = { "=": "is", "!=": "is not", ">=": "is at least", "<=": "is at most" };
const IMPORTED = { name: "(day of import)", values: [] };
const TYPING_MILLISECONDS = 250;

/** The fields that conditions can name, each with its commonest values. */
export async function fieldsOf(collection) {
  const { items } = await get(path`/collections/${collection}/fields`);
  return items.filter(({ name }) => !/[=!<>]/.test(name));
}

export function chip(label, onRemove) {
  return h("span.chip", h("span", label), h("button", { onclick: onRemove, "aria-label": `Remove ${label}` }, "×"));
}

/** `values` always holds the API's `words`, `where` and `since`. The view places the three elements. */
export function filters(query, collections, onChange) {
  const values = { words: query.get("words"), where: query.getAll("where"), since: query.get("since") };
  const chips = h("div.row.chips");
  const without = (condition) => change({ where: values.where.filter((each) => each !== condition) });
  const showChips = () =>
    fill(
      chips,
      values.where.map((condition) => chip(condition, () => without(condition))),
      values.since && chip(`imported since ${values.since}`, () => change({ since: null })),
    );
  const change = (changes) => {
    remember(Object.assign(values, changes));
    showChips();
    onChange();
  };
  let typing;
  const oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(() => words.isConnected && change({ words: words.value.trim() || null }), TYPING_MILLISECONDS);
  };
  const label = "Filter by words";
  const words = h("input", { type: "search", placeholder: label, "aria-label": label, value: values.words, oninput });
  const onclick = async () => {
    const condition = await askCondition(collections, [IMPORTED]);
    if (condition?.startsWith(IMPORTED.name)) change({ since: condition.split("=")[1] });
    else if (condition) change({ where: [...new Set([...values.where, condition])] });
  };
  showChips();
  return { values, words, chips, button: h("button", { type: "button", onclick }, "Filter by field") };
}

export async function askCondition(collections, extraFields = []) {
  const fields = [...(await Promise.all(collections.map(fieldsOf))).flat(), ...extraFields];
  const suggestions = h("datalist", { id: "field-values" });
  const suggest = () => {
    signs.disabled = names.value === IMPORTED.name;
    value.type = signs.disabled ? "date" : "text";
    if (signs.disabled) signs.value = ">=";
    const values = fields.filter(({ name }) => name === names.value).flatMap(({ values }) => values);
    fill(suggestions, ...[...new Set(values.map(({ value }) => value))].map((value) => option(value)));
  };
  const distinct = [...new Set(fields.map(({ name }) => name))];
  const names = h("select", { name: "name", onchange: suggest }, ...distinct.map((name) => option(name)));
  const signs = h("select", { name: "sign" }, ...Object.entries(SIGNS).map((pair) => option(...pair)));
  const value = h("input", { name: "value", list: suggestions.id, required: true, autocomplete: "off" });
  suggest();
  const content = [field("Field", names), field("Test", signs), field("Value", value), suggestions];
  const chosen = await ask("Filter by field", content, "Apply");
  return chosen && chosen.name + signs.value + chosen.value;
}
