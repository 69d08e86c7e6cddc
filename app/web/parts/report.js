// An import's report.

import { h } from "../lib/dom.js";
import { counted, listed, number } from "../lib/words.js";
import { notice } from "./notices.js";

const OUTCOMES = { created: "new", updated: "updated", duplicates: "repeated", skipped: "skipped", failed: "failed" };
// The service's advice names the API's parameters, where the page has buttons.
const API_ADVICE = / To get their pages.*/;

export function importReport(report) {
  const outcomes = Object.entries(OUTCOMES).filter(([name]) => report[name]);
  const tally = outcomes.map(([name, word]) => `${number(report[name])} ${word}`).join(", ");
  const problems = report.problems.map(({ file, record, reason }) =>
    h("li", h("b", file, record && `, record ${record}`), `: ${reason}`),
  );
  const renamed = Object.entries(report.columns).filter(([part, column]) => part !== column.toLowerCase());
  const mapping = renamed.map(([part, column]) => `${part} from “${column}”`);
  return h(
    "div.stack.tight.report",
    h("p.muted", `Read ${counted(report.received, "record")} as ${report.format}: ${tally}.`),
    mapping.length > 0 && h("p.muted", `Took the ${listed(mapping)}.`),
    report.warnings.map((warning) => notice("warning", warning.replace(API_ADVICE, ""))),
    problems.length > 0 && h("details", h("summary", counted(problems.length, "problem")), h("ul.problems", problems)),
  );
}
