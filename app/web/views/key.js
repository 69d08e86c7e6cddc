// Asks for an API key, or shows the one in use.

import { storedKey, storeKey } from "../lib/api.js";
import { h, prose } from "../lib/dom.js";
import { rebuild } from "../lib/routes.js";
import { choice, field, form } from "../parts/controls.js";
import { notice } from "../parts/notices.js";

export function keyView({ granted }) {
  const use = ({ key, remember }) => {
    storeKey(key?.trim(), remember);
    rebuild();
  };
  if (granted.workspace) {
    const rights = granted.read_only ? "read, search and export" : "read and change everything";
    const forget = storedKey() && h("button", { onclick: () => use({}) }, "Forget the key");
    const explanation = h("p", `You can ${rights} in the workspace `, h("b", granted.workspace), ".");
    return h("div.panel.stack.narrow", h("h1", "Your key"), explanation, h("div.row", forget));
  }
  const attributes = { name: "key", type: "password", autocomplete: "off", pattern: "[ -~]+", required: true };
  return form(
    ".panel.stack.narrow",
    use,
    h("h1", "This server needs a key"),
    h("p.muted", prose("Whoever runs it can make one with `morelike keys create`.")),
    storedKey() && notice("error", "That key is not valid, or has been revoked."),
    field("Key", h("input", { ...attributes, autofocus: true })),
    choice("checkbox", "remember", "yes", "Remember it on this device"),
    h("div.row", h("button.primary", "Continue")),
  );
}
