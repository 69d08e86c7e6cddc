// The lists of models, collections and jobs.

import { follow, get, isUnfinished, path } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { linkTo, rebuild } from "../lib/routes.js";
import { ago, counted, nounFor, percent } from "../lib/words.js";
import { deleteButton } from "../parts/actions.js";
import { heading, moreButton } from "../parts/controls.js";
import { emptyState, statusBadge } from "../parts/notices.js";
import { jobButton, jobTitle } from "./job.js";
import { modelSummary } from "./model.js";

const PAGE_SIZE = 50;
// Each holds a connection while it waits, and browsers allow six.
const MOST_JOBS_FOLLOWED = 3;

export function modelsView() {
  return listView("Models", "Each ranks a pile by your examples, and learns from your marks.", path`/models`, (model) =>
    h(
      "li",
      entry(["models", model.name], model.name, modelSummary(model), model.trained_at ?? model.created_at),
      model.status !== "ready" && statusBadge(model.status),
      deleteButton("model", model.name, path`/models/${model.name}`, rebuild),
    ),
  );
}

export function collectionsView() {
  return listView(
    "Collections",
    "What you have imported.",
    path`/collections`,
    ({ name, kind, documents, updated_at }) =>
      h(
        "li",
        entry(["collections", name], name, kind ? counted(documents, nounFor(kind)) : "Importing", updated_at),
        deleteButton("collection", name, path`/collections/${name}`, rebuild),
      ),
  );
}

export function jobsView({ signal }) {
  let followed = 0;
  return listView("Jobs", "Imports, trainings and audits, newest first.", path`/jobs`, (first) => {
    const state = h("span");
    const showProgress = ({ stage, fraction }) => fill(state, stage, fraction > 0 && ` ${percent(fraction)}`);
    const show = (job) => {
      fill(state, job.error?.detail ?? (isUnfinished(job) ? job.progress.stage : duration(job)));
      return fill(
        row,
        entry(["jobs", job.id], jobTitle(job), state, job.created_at),
        statusBadge(job.status),
        jobButton(job, rebuild),
      );
    };
    const row = h("li");
    if (isUnfinished(first) && followed++ < MOST_JOBS_FOLLOWED) follow(first, signal, showProgress).then(rebuild);
    return show(first);
  });
}

function duration({ started_at, finished_at }) {
  return started_at ? `${((new Date(finished_at) - new Date(started_at)) / 1000).toFixed(1)} s` : "Never started";
}

function entry(segments, title, detail, time) {
  return h("div", h("a", { href: linkTo(segments) }, title), h("p.muted", detail, ` · ${ago(time)}`));
}

async function listView(title, subtitle, address, row) {
  const list = h("ul.panel.rows");
  const addPage = async (cursor) => {
    const page = await get(address, { limit: PAGE_SIZE, cursor });
    list.append(...page.items.map(row));
    return page.next_cursor;
  };
  const more = moreButton(await addPage(), addPage);
  const begin = h("a.button.primary.writes", { href: "#/" }, "Add your files");
  const empty = emptyState(`No ${title.toLowerCase()} yet`, "Start with some documents that you like.", begin);
  return h("div.stack.medium", heading(title, subtitle), list.children.length ? [list, more] : empty);
}
