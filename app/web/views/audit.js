// The audit: draw a random sample, judge it one by one, and read what it shows.

import { follow, get, post, resultOf } from "../lib/api.js";
import { fill, h, onKeys } from "../lib/dom.js";
import { linkTo, rebuild } from "../lib/routes.js";
import { nounFor, number } from "../lib/words.js";
import { card } from "../parts/card.js";
import { field, form, option } from "../parts/controls.js";
import { basisNote, estimateList } from "../parts/estimates.js";
import { keyHints, sendMark, verdictButtons } from "../parts/marks.js";
import { progressBar } from "../parts/notices.js";

const SIZES = { 50: "50, for a rough idea", 100: "100", 200: "200, for narrower intervals" };
const USUAL_SIZE = "100";

export async function auditTab({ model, address, signal }) {
  if (!model.has_audit) return { element: introduction(model, address, signal) };
  const [question, findings] = [h("div.stack.tight"), h("div.panel.stack.tight.side")];
  const answered = [];
  let [asked, isBusy] = [null, false];

  async function next() {
    const audit = await get(`${address}/audit`, { limit: 1 });
    [asked] = audit.items;
    fill(findings, h("h2", "What it shows"), shown(audit));
    const back = h("button.quiet.writes", { onclick: undo, disabled: !answered.length }, "Undo");
    const tally = h("p.muted", `${number(audit.judged)} of ${number(audit.size)} judged`);
    fill(
      question,
      h("div.row.spread", tally, asked && keyHints({ y: "relevant", n: "not relevant", u: "undo" })),
      h("progress", { value: audit.judged, max: audit.size, "aria-label": "Judged" }),
      h("div.row", asked && [h("h2", "Is this what you are looking for?"), verdictButtons(judge)], back),
      asked ? h("div.cards", card(asked, { kind: model.kind, opened: true })) : finished(model, address, signal),
    );
  }

  /** One at a time, so that a second press cannot land on a document that the user has not seen. */
  async function mark(item, verdict, note) {
    if (isBusy || !item) return;
    isBusy = true;
    try {
      const job = await sendMark(address, item, verdict);
      note(item);
      await next();
      // The cut moves when the model has learned, and the final figures should be about the final cut.
      if (!asked) follow(job, signal).then(next);
    } finally {
      isBusy = false;
    }
  }

  const judge = (verdict) => mark(asked, verdict, (item) => answered.push(item));
  const undo = () => mark(answered.at(-1), null, () => answered.pop());
  const once = (action) => (event) => event.repeat || action();
  onKeys({ y: once(() => judge(true)), n: once(() => judge(false)), u: once(undo) }, signal);
  await next();
  return { element: h("div.results.audit", findings, question) };
}

function shown({ estimates, unread, min_judged }) {
  if (!estimates) return h("p.muted", `The first estimates appear after ${min_judged} verdicts.`);
  return [estimateList({ ...estimates, unread }), basisNote("audit")];
}

function introduction({ kind }, address, signal) {
  return h(
    "section.panel.stack.main-column",
    h("h2", "How good is this list, and how much is left?"),
    h("p", "Your examples alone cannot tell. A random sample that you judge can."),
    h(
      "ol.bullets",
      h("li", `morelike draws ${nounFor(kind)}s from the whole ranking, and hides their scores.`),
      h("li", "You say of each whether it is relevant. You can stop and come back at any time."),
      h("li", "You learn the precision, the recall and how many relevant ones are still unread."),
    ),
    drawForm("Start the audit", address, signal),
  );
}

function finished({ name }, address, signal) {
  return h(
    "section.panel.stack",
    h("h2", "The audit is complete"),
    h(
      "p",
      "The model has also learned from your verdicts. ",
      h("a", { href: linkTo(["models", name]) }, "Back to the results"),
    ),
    drawForm("Judge more", address, signal),
  );
}

function drawForm(verb, address, signal) {
  const draw = async ({ size }) => {
    const bar = progressBar();
    element.replaceWith(bar.element);
    try {
      resultOf(await follow(await post(`${address}/audit`, { size: Number(size) }), signal, bar.update));
      rebuild();
    } catch (error) {
      bar.element.replaceWith(element);
      throw error;
    }
  };
  const sizes = Object.entries(SIZES).map(([size, label]) => option(size, label, size === USUAL_SIZE));
  const element = form(
    ".row.bottom.writes",
    draw,
    field("How many to judge", h("select", { name: "size" }, sizes)),
    h("button.primary", verb),
  );
  return element;
}
