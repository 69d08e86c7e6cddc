// One collection that a new model will use: just dropped, or stored before.

import { get, getAll, path, remove } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { counted, freeName, nounFor, number } from "../lib/words.js";
import { ask, field, option } from "./controls.js";
import { askCondition, fieldsOf } from "./filters.js";
import { runImport } from "./importing.js";
import { notice, progressBar } from "./notices.js";
import { importReport } from "./report.js";

const MOST_CHOICES = 30;
const FILING_FIELDS = ["folder", "tags", "label"];
const COLUMN_PARTS = { text: ["title", "text", "label", "id"], table: ["label", "id"] };
const OTHER = "other";
// The names of imports under way, which the server may not know yet.
const reserved = new Set();

export class Source {
  element = h("li.source");
  body = h("div.stack.tight");
  options = {};
  where = [];
  fields = [];
  /** Set once it can be used. */
  collection = null;
  #stopper;
  #work = Promise.resolve();

  /** `setup` is what the form says now. `name` is a stored collection's, or what to name the `files` after. */
  constructor({ setup, isExamples, name, files, onChange, onRemove }) {
    Object.assign(this, { setup, isExamples, name, files, onChange });
    const onclick = async () => {
      onRemove(this);
      await this.#inTurn(() => this.#discard());
    };
    this.title = h("b", name);
    const removal = h("button.quiet", { type: "button", onclick }, "Remove");
    fill(this.element, h("div.row.spread", this.title, removal), this.body);
  }

  get hasLabels() {
    return this.fields.some(({ name }) => name === "label");
  }

  load() {
    return this.#inTurn(() => this.#load());
  }

  /** Stops the import under way, if any, and runs `step` once that has ended. */
  #inTurn(step) {
    this.#stopper?.abort();
    const run = () => {
      this.#stopper = new AbortController();
      return step().finally(() => (this.#stopper = null));
    };
    return (this.#work = this.#work.then(run, run));
  }

  async #load() {
    this.collection = null;
    fill(this.body, progressBar().element);
    this.onChange();
    try {
      if (this.files) await this.#import();
      const name = this.created ?? this.name;
      this.fields = await fieldsOf(name);
      this.collection = await get(path`/collections/${name}`);
      this.show();
    } catch (error) {
      delete this.options.fetch;
      const mayBeTable = this.setup.kind === "text" && error.message.includes("kind=table");
      const asTable = mayBeTable && this.#button("Read as a table", () => this.setup.choose("kind", "table"));
      const complaint = mayBeTable
        ? notice("warning", error.message.replace(/Name one with.*/, "Read it as a table, or name its text column."))
        : notice("error", error.message);
      const retry = this.#button("Try again", () => this.load());
      fill(this.body, complaint, h("div.row", asTable || retry, this.#columnsButton()));
    }
    this.onChange();
  }

  show() {
    if (!this.collection) return;
    const { name, documents, kind } = this.collection;
    const lacksLabels = this.isExamples && this.setup.goal === "classes" && !this.hasLabels;
    const fetching = () => this.#importAgain({ fetch: true });
    fill(this.title, name, h("span.muted", ` · ${counted(documents, nounFor(kind))}`));
    fill(
      this.body,
      this.report && importReport(this.report),
      this.canFetch && h("div", this.#button("Download the missing pages", fetching)),
      lacksLabels && notice("error", "Nothing here has a label. Under “Columns”, name the one that holds the class."),
      this.isExamples && this.fields.length > 0 && this.setup.goal === "more" && this.#picker(),
      h("div.row", this.#columnsButton()),
    );
  }

  async #import() {
    await this.#discard();
    const stored = (await getAll(path`/collections`)).map(({ name }) => name);
    const name = freeName(this.name, [...stored, ...reserved]);
    const options = { kind: this.setup.kind, ...this.options };
    reserved.add(name);
    try {
      this.report = await runImport(this.body, name, this.files, options, this.#stopper);
    } finally {
      reserved.delete(name);
    }
    this.created = name;
    const lacksText = this.report.without_text > 0 && !this.options.fetch;
    const links = lacksText && (await get(path`/collections/${name}/documents`, { where: "url!=", limit: 1 }));
    this.canFetch = links && links.total > 0;
  }

  /** Only what this very box imported is ever deleted. An import that failed has left nothing. */
  async #discard() {
    if (this.created) await remove(path`/collections/${this.created}`);
    this.created = null;
  }

  #importAgain(options) {
    Object.assign(this.options, options);
    return this.load();
  }

  #button(label, onclick) {
    return h("button.small", { type: "button", onclick }, label);
  }

  #columnsButton() {
    const onclick = async () => {
      const used = this.report?.columns ?? {};
      const names = new Set([...Object.values(used), ...this.fields.map(({ name }) => name)]);
      const known = h("datalist", { id: "columns" }, ...[...names].map((name) => option(name)));
      const inputs = COLUMN_PARTS[this.setup.kind].map((part) => {
        const name = `${part}_column`;
        const input = h("input", { name, list: known.id, value: this.options[name], placeholder: used[part] });
        return field(`The column with the ${part}`, input);
      });
      const chosen = await ask("Columns", [inputs, known], "Import again");
      if (!chosen) return;
      this.where = [];
      await this.#importAgain(chosen);
    };
    const hasColumns =
      !this.collection || Object.keys(this.report?.columns ?? {}).length > 0 || this.setup.kind === "table";
    return Boolean(this.files) && hasColumns && this.#button("Columns", onclick);
  }

  /** One folder of a bookmarks file, say, or the included records of a review. */
  #picker() {
    const isFiling = ({ name }) => FILING_FIELDS.includes(name);
    const sorting = ({ distinct }) => distinct <= Math.min(MOST_CHOICES, this.collection.documents / 3);
    const offered = [
      ...this.fields.filter(isFiling),
      ...this.fields.filter((each) => !isFiling(each) && sorting(each)),
    ];
    const groups = offered.map(({ name, values }) => {
      const choices = values.map(({ value, count }) =>
        option(`${name}=${value}`, `${name}: ${value} (${number(count)})`),
      );
      return h("optgroup", { label: name }, choices);
    });
    const onchange = async () => {
      const condition = select.value === OTHER ? await askCondition([this.collection.name]) : select.value;
      this.where = condition ? [condition] : [];
      showChoice();
      this.onChange();
    };
    const showChoice = () => {
      const [condition = ""] = this.where;
      if (![...select.options].some(({ value }) => value === condition)) select.append(option(condition));
      select.value = condition;
      mixed.hidden = Boolean(condition) || !(this.fields.find(({ name }) => name === "label")?.distinct > 1);
    };
    const mixed = notice("warning", "These have different labels. Unless you pick one, all count as liked.");
    const select = h("select", { onchange }, option("", "All of them"), groups, option(OTHER, "Another filter…"));
    showChoice();
    return [field("Use as examples", select), mixed];
  }
}
