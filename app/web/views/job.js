// One job: its progress, and then its report or its error.

import { follow, get, isUnfinished, path, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { linkTo, rebuild } from "../lib/routes.js";
import { deleteButton } from "../parts/actions.js";
import { facts, heading } from "../parts/controls.js";
import { notice, progressBar, statusBadge } from "../parts/notices.js";
import { importReport } from "../parts/report.js";

const TYPES = {
  import: ["Import into", "collections"],
  index: ["Index", "collections"],
  train: ["Train", "models"],
  audit: ["Draw an audit of", "models"],
};

export const jobTitle = ({ type, subject }) => `${TYPES[type][0]} ${subject}`;

export function jobButton(job, onDeleted) {
  if (!isUnfinished(job)) return deleteButton("job", jobTitle(job), path`/jobs/${job.id}`, onDeleted);
  return h("button.quiet.writes", { onclick: () => post(path`/jobs/${job.id}/cancel`).then(rebuild) }, "Cancel");
}

/** A live bar. The view is built again when the job ends. */
export function jobProgress(job, signal) {
  const bar = progressBar(() => post(path`/jobs/${job.id}/cancel`));
  follow(job, signal, bar.update).then(rebuild);
  return bar.element;
}

export async function jobView({ name, signal }) {
  const job = await get(path`/jobs/${name}`);
  const time = (moment) => moment && new Date(moment).toLocaleString();
  const outcome =
    job.type === "import"
      ? job.result && importReport(job.result)
      : job.result?.warnings?.map((each) => notice("note", each));
  const open = h("a.button", { href: linkTo([TYPES[job.type][1], job.subject]) }, `Open ${job.subject}`);
  const removal = !isUnfinished(job) && jobButton(job, () => (location.hash = "#/jobs"));
  return h(
    "div.stack.medium",
    heading(jobTitle(job), statusBadge(job.status), removal, job.status === "succeeded" && open),
    h(
      "div.panel.stack",
      isUnfinished(job) && jobProgress(job, signal),
      job.error && notice("error", job.error.detail),
      outcome,
      facts([
        ["Accepted", time(job.created_at)],
        ["Started", time(job.started_at)],
        ["Ended", time(job.finished_at)],
        ["Attempts", job.attempts],
        ["Id", job.id],
      ]),
    ),
  );
}
