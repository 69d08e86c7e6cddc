// The frame around a model's tabs, and what stands in for them while it has no version.

import { get, isUnfinished, path, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { linkTo, rebuild } from "../lib/routes.js";
import { counted, listed, nounFor } from "../lib/words.js";
import { deleteButton } from "../parts/actions.js";
import { heading } from "../parts/controls.js";
import { explorer } from "../parts/explorer.js";
import { emptyState, notice } from "../parts/notices.js";
import { aboutTab } from "./about.js";
import { auditTab } from "./audit.js";
import { jobProgress } from "./job.js";
import { resultsTab } from "./results.js";

// Each gives its `element`, and perhaps `actions` for the heading.
const TABS = [
  { tab: undefined, label: "Results", build: resultsTab },
  { tab: "marked", label: "Marked", build: (context) => resultsTab({ ...context, judged: "only" }), needsMarks: true },
  { tab: "search", label: "Search", build: searchTab },
  { tab: "audit", label: "Audit", build: auditTab, needsMarks: true },
  { tab: "about", label: "About", build: aboutTab },
];

export function modelSummary({ version, counts, corpus, kind, classes }) {
  if (!version) return corpus.length ? `For ${listed(corpus)}` : "Never trained";
  const pile = `${counted(counts.results, nounFor(kind))} of ${listed(corpus)}`;
  return classes
    ? `${pile}, sorted into ${classes.length} classes by ${counted(counts.labeled, "example")}`
    : `${pile}, ranked by ${counted(counts.positives, "example")}`;
}

export async function modelView({ name, tab, query, signal }) {
  const address = path`/models/${name}`;
  const model = await get(address);
  const removal = deleteButton("model", name, address, () => (location.hash = "#/models"));
  if (!model.version) {
    return h("div.stack.medium", heading(name, modelSummary(model), removal), await untrained(model, signal));
  }
  const tabs = TABS.filter(({ needsMarks }) => !(needsMarks && model.classes));
  const current = tabs.find((each) => each.tab === tab) ?? tabs[0];
  const searchLink = (changed) => linkTo(["models", name, "search"], changed);
  const { element, actions } = await current.build({ model, address, query, signal, searchLink, removal });
  const links = tabs.map((each) =>
    h("a", { href: linkTo(["models", name, each.tab]), "aria-current": each === current && "page" }, each.label),
  );
  const retrain = h("button.small.writes", { onclick: () => post(`${address}/retrain`).then(rebuild) }, "Train again");
  return h(
    "div.stack",
    heading(name, modelSummary(model), actions),
    h("nav.tabs", { "aria-label": "Model" }, links),
    model.stale &&
      model.status === "ready" &&
      notice("warning", "The examples or marks have changed since it was trained.", retrain),
    element,
  );
}

async function untrained(model, signal) {
  const job = await get(path`/jobs/${model.job}`);
  // It may have succeeded since the model was read.
  if (isUnfinished(job) || job.status === "succeeded") return h("div.panel", jobProgress(job, signal));
  const again = h("a.button", { href: "#/" }, "Start again");
  return emptyState("It could not be trained", job.error?.detail ?? "The training was canceled.", again);
}

async function searchTab({ model, query, searchLink }) {
  const { element } = await explorer({ collections: model.corpus, kind: model.kind, query, link: searchLink });
  return { element: h("div.main-column", element) };
}
