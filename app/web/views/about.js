// What a model learned from, and what it learned.

import { follow, get, path, post, resultOf } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { linkTo, rebuild } from "../lib/routes.js";
import { ago, fieldText, number } from "../lib/words.js";
import { termChips, titleOf } from "../parts/card.js";
import { facts } from "../parts/controls.js";
import { jobProgress } from "./job.js";

export async function aboutTab({ model, address, signal, removal }) {
  const options = Object.entries(model.options).filter(([, value]) => value !== null);
  const tally = (name) => model.counts[name] > 0 && number(model.counts[name]);
  const settings = facts([
    ["Examples", collectionLinks([...model.positives, ...model.labeled])],
    ["Negatives", collectionLinks(model.negatives)],
    ["Pile", collectionLinks(model.corpus)],
    ["Your marks", tally("judged")],
    ["Left out as known", tally("examples_in_corpus")],
    ["Copies folded", tally("folded")],
    ["Method", model.method],
    ["Options", options.map(([name, value]) => `${name} = ${fieldText(value)}`).join(", ")],
    ["Version", `${model.version}, trained ${ago(model.trained_at)}`],
  ]);
  const terms = h("p.reasons", termChips(model.top_terms.map(({ term }) => term)));
  const misfiled = h("ul.bullets", ...model.misfiled.map((example) => h("li", titleOf(example))));
  const training = model.status === "training" && jobProgress(await get(path`/jobs/${model.job}`), signal);
  const element = h(
    "div.stack.main-column",
    training && h("div.panel", training),
    section("What it looks for", "These add most to your examples’ scores.", terms),
    section("How it was made", null, settings),
    model.misfiled.length > 0 &&
      section("Examples that look misfiled", "They are unlike your other examples.", misfiled),
  );
  const retrain = async ({ target }) => {
    target.disabled = true;
    const job = await post(`${address}/retrain`);
    rebuild();
    resultOf(await follow(job));
  };
  return { element, actions: [removal, h("button.writes", { onclick: retrain }, "Train again")] };
}

function section(title, explanation, content) {
  return h("section.panel.stack.tight", h("h2", title), explanation && h("p.muted", explanation), content);
}

function collectionLinks(selections) {
  const links = selections.map((selection) => {
    const { collection = selection, where = [], words } = selection;
    const label = [collection, ...where, words].filter(Boolean).join(" · ");
    return h("div", h("a", { href: linkTo(["collections", collection], { where, words }) }, label));
  });
  return links.length > 0 && links;
}
