// One collection: browse it, search it, add to it.

import { get, path } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { linkTo, rebuild } from "../lib/routes.js";
import { ago, counted, nounFor } from "../lib/words.js";
import { deleteButton, exportButton } from "../parts/actions.js";
import { choice, heading } from "../parts/controls.js";
import { explorer } from "../parts/explorer.js";
import { dropZone, runImport } from "../parts/importing.js";
import { emptyState, notice } from "../parts/notices.js";
import { importReport } from "../parts/report.js";

export async function collectionView({ name, query }) {
  const address = path`/collections/${name}`;
  const { kind, documents, updated_at } = await get(address);
  if (!kind) {
    const jobs = h("a.button", { href: "#/jobs" }, "See the jobs");
    return emptyState("Still importing", "The documents appear all at once, when the import has ended.", jobs);
  }
  const link = (changed) => linkTo(["collections", name], changed);
  const { element, filter } = await explorer({ collections: [name], kind, query, link });
  const scopes = () => [
    ["The whole collection", {}],
    ...(filter.values.where.length || filter.values.since ? [["What passes the filters", filter.values]] : []),
  ];
  const adding = addingPanel(name, kind);
  return h(
    "div.stack.medium",
    heading(
      name,
      `${counted(documents, nounFor(kind))} · changed ${ago(updated_at)}`,
      deleteButton("collection", name, address, () => (location.hash = "#/collections")),
      h("button.writes", { onclick: () => (adding.hidden = !adding.hidden) }, "Add files"),
      exportButton(`${address}/export`, kind, scopes),
    ),
    adding,
    element,
  );
}

function addingPanel(name, kind) {
  const outcome = h("div.stack.tight");
  const add = async (files) => {
    try {
      const report = await runImport(outcome, name, files, Object.fromEntries(new FormData(options)));
      fill(outcome, importReport(report), h("div.row", h("button.primary", { onclick: rebuild }, "Done")));
    } catch (error) {
      fill(outcome, notice("error", error.message));
    }
  };
  const options = h(
    "form.stack.tight",
    choice("checkbox", "upsert", "true", "Update the documents whose id is already here"),
    kind === "text" && choice("checkbox", "fetch", "true", "Download the pages of bare links"),
  );
  const explanation = h("p.muted", "Models that search this collection score the new arrivals at once.");
  return h("section.panel.stack", { hidden: true }, explanation, options, dropZone("Files to add", add), outcome);
}
