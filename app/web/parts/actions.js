// Deleting and exporting, each after a question.

import { download, remove } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { ask, choice, field, option } from "./controls.js";
import { toast } from "./notices.js";

const ROW_FORMATS = { csv: "CSV", xlsx: "Excel", jsonl: "JSON Lines" };
const TEXT_FORMATS = {
  ...ROW_FORMATS,
  ris: "RIS, for Zotero and EndNote",
  bibtex: "BibTeX",
  bookmarks: "Browser bookmarks",
  atom: "Atom feed",
};
const CONSEQUENCES = {
  model: "Your marks and its audit go with it. Its collections stay.",
  collection: "All its documents go with it. This cannot be undone.",
  document: "It leaves every result, and the marks on it go with it.",
  job: "Only the record goes, not what the job did.",
};

export function deleteButton(what, name, address, onDeleted) {
  const onclick = async () => {
    if (!(await ask(`Delete the ${what} “${name}”?`, h("p", CONSEQUENCES[what]), "Delete", "danger"))) return;
    await remove(address);
    toast(`The ${what} is deleted.`);
    onDeleted();
  };
  return h("button.quiet.writes", { onclick, "aria-label": `Delete ${name}` }, "Delete");
}

/** `scopes()` gives the choices of what to export, as pairs of a label and a query. */
export function exportButton(address, kind, scopes) {
  const onclick = async () => {
    const offered = scopes();
    const formats = Object.entries(kind === "table" ? ROW_FORMATS : TEXT_FORMATS).map((pair) => option(...pair));
    const choices = offered.map(([label], place) => choice("radio", "scope", place, label, !place));
    const content = [h("div.stack.tight", choices), field("Format", h("select", { name: "format" }, formats))];
    const chosen = await ask("Export", content, "Download");
    if (!chosen) return;
    toast("Preparing the file…");
    await download(address, { ...offered[chosen.scope][1], format: chosen.format });
  };
  return h("button", { onclick }, "Export");
}
