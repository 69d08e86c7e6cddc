// The user's verdicts: the buttons, and sending them in the order given.

import { post } from "../lib/api.js";
import { h } from "../lib/dom.js";

let previous = Promise.resolve();

/** The job that retrains the model. `relevant` is null to withdraw a mark. */
export function sendMark(address, { collection, id }, relevant) {
  const send = () => post(`${address}/feedback`, { items: [{ collection, id, relevant }] });
  previous = previous.then(send, send);
  return previous;
}

export function verdictButtons(onVerdict) {
  return [
    h("button.small.writes.yes", { onclick: () => onVerdict(true), "aria-keyshortcuts": "y" }, "Relevant"),
    h("button.small.writes.no", { onclick: () => onVerdict(false), "aria-keyshortcuts": "n" }, "Not relevant"),
  ];
}

/** Buttons that show the item's mark. Pressing the lit one withdraws it. A mark that was not stored is put back. */
export function markButtons(item, store) {
  const show = (mark) => {
    item.judged = mark;
    [yes.ariaPressed, no.ariaPressed] = [mark === true, mark === false];
  };
  const [yes, no] = verdictButtons(async (verdict) => {
    const before = item.judged;
    show(before === verdict ? null : verdict);
    await store(item.judged).catch((error) => {
      show(before);
      throw error;
    });
  });
  show(item.judged);
  return [yes, no];
}

export function keyHints(hints) {
  return h("p.fine.keys", ...Object.entries(hints).map(([key, meaning]) => h("span", h("kbd", key), ` ${meaning}`)));
}
