// The choice of a method, with a field for each of its options.

import { fill, h } from "../lib/dom.js";
import { field, option } from "./controls.js";

export function methodPicker(methods) {
  const [summary, inputs] = [h("p.fine"), h("div.stack.tight")];
  const select = h("select", { onchange: showOptions });
  let offered = [];
  const properties = () => offered[select.selectedIndex].options.properties;

  function showOptions() {
    summary.textContent = offered[select.selectedIndex].summary;
    const fields = Object.entries(properties()).map(([name, schema]) => {
      const usual = schema.default ?? "";
      const input = schema.enum
        ? h("select", { name }, ...schema.enum.map((value) => option(value, value, value === usual)))
        : h("input", { name, placeholder: String(usual) });
      return field(schema.description ? `${name}: ${schema.description}` : name, input);
    });
    fill(inputs, fields);
  }

  return {
    element: h("div.stack.tight", field("Method", select), summary, inputs),
    offer(given) {
      offered = methods.filter((method) => method.given === given);
      fill(select, ...offered.map(({ name }) => option(name)));
      showOptions();
    },
    chosen() {
      const filled = [...inputs.querySelectorAll("[name]")].filter(({ value }) => value.trim());
      const options = filled.map(({ name, value }) => [name, parsed(value.trim(), properties()[name])]);
      return { method: select.value, options: Object.fromEntries(options) };
    },
  };
}

/** What is neither a list nor a number is passed on as it was typed, for the service to judge. */
function parsed(text, schema) {
  const types = (schema.anyOf ?? [schema]).map(({ type }) => type);
  if (types.includes("array")) return text.split(/\s*,\s*/).map((item) => parsed(item, {}));
  if (text === "true" || text === "false") return text === "true";
  return Number.isNaN(Number(text)) ? text : Number(text);
}
