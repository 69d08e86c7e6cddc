// The ranked list, with its filters and marks, beside the cut or the classes.

import { follow, get, path, resultOf } from "../lib/api.js";
import { fill, h, onKeys } from "../lib/dom.js";
import { linkTo, remember } from "../lib/routes.js";
import { counted, number } from "../lib/words.js";
import { exportButton } from "../parts/actions.js";
import { card } from "../parts/card.js";
import { classPanel } from "../parts/classes.js";
import { option } from "../parts/controls.js";
import { cutPanel } from "../parts/cut.js";
import { moreLikeLink } from "../parts/explorer.js";
import { filters } from "../parts/filters.js";
import { keyHints, markButtons, sendMark } from "../parts/marks.js";
import { emptyState, notice, toast } from "../parts/notices.js";
import { RankedList } from "../parts/ranked-list.js";

const KEYS = { j: "next", k: "previous", y: "relevant", n: "not relevant", o: "details", m: "more like this" };

export async function resultsTab({ model, address, query, signal, searchLink, judged }) {
  const { kind, classes, corpus } = model;
  const part = { collection: query.get("collection"), label: query.get("label") };
  const filter = filters(query, corpus, () => list.load());
  const wanted = () => ({ ...filter.values, ...part });
  const isFiltered = () => Object.values(wanted()).some((value) => value?.length);
  const [tally, emptiness, remarks] = [h("p.muted"), h("div"), h("div.stack.tight")];
  const fetchPage = (paging) => get(`${address}/results`, { ...wanted(), ...paging, judged, explain: true });
  const list = new RankedList(fetchPage, cardOf, showTotal);
  let threshold, newestJob;
  const cut = !classes && cutPanel(address, query, (score) => (list.cut = threshold = score));

  function cardOf(item) {
    const store = async (mark) => void learn(await sendMark(address, item, mark));
    const actions = [!classes && markButtons(item, store), moreLikeLink(searchLink, item)];
    return card(item, { kind, showsCollection: corpus.length > 1, actions });
  }

  function showTotal({ total }) {
    const state = judged ? "marked" : classes ? "results" : "to read";
    tally.textContent = `${number(total)} ${state}, ${classes ? "surest" : "best"} first.`;
    fill(emptiness, !list.cards.length && emptyState(...whyEmpty(isFiltered(), judged)));
  }

  async function showVersion() {
    const audit = h("a.button.writes", { href: linkTo(["models", model.name, "audit"]) }, "Check it with an audit");
    fill(remarks, ...model.warnings.map((warning) => notice("note", warning)), cut && !model.unread && audit);
    if (cut) await cut.load(model);
  }

  /** Marks that come in a burst are answered once, after the last of their jobs. */
  async function learn(job) {
    newestJob = job;
    toast("Learning…");
    const ended = await follow(job, signal);
    if (newestJob !== job) return;
    resultOf(ended);
    model = await get(address);
    await Promise.all([showVersion(), !judged && list.rerank()]);
    const { judged: marks } = model.counts;
    if (newestJob === job) toast(marks ? `Ranked again with your ${counted(marks, "mark")}.` : "Ranked again.");
  }

  function narrow(changes) {
    remember(Object.assign(part, changes));
    return list.load();
  }

  function scopes() {
    const note = isFiltered() ? ", as filtered" : "";
    if (classes) return [[`Everything with its class${note}`, wanted()]];
    const choices = [
      [
        `Your reading list: what you marked relevant, then the rest above the cut${note}`,
        { relevant: true, threshold },
      ],
      [`The whole ranking${note}`, { judged: "include", threshold }],
      [`Only what you marked, either way${note}`, { judged: "only" }],
    ];
    return (judged ? choices.toReversed() : choices).map(([label, scope]) => [label, { ...wanted(), ...scope }]);
  }

  await Promise.all([list.load(), showVersion()]);
  if (model.status === "training") get(path`/jobs/${model.job}`).then(learn);
  listenToKeys(list, signal);
  const choices = [
    option("", "All collections"),
    ...corpus.map((name) => option(name, name, name === part.collection)),
  ];
  const within = h(
    "select",
    { "aria-label": "Collection", onchange: () => narrow({ collection: within.value }) },
    choices,
  );
  const side = h(
    "details.panel.side",
    { open: matchMedia("(min-width: 60rem)").matches },
    h("summary", classes ? "Classes" : "How far to read"),
    h("div.stack", cut ? cut.element : classPanel(address, classes, part.label, (label) => narrow({ label })), remarks),
  );
  const main = h(
    "div.stack.tight",
    h("div.row.toolbar", kind === "text" && filter.words, corpus.length > 1 && within, filter.button),
    filter.chips,
    h("div.row.spread", tally, !classes && keyHints(KEYS)),
    emptiness,
    list.element,
  );
  return { element: h("div.results", side, main), actions: exportButton(`${address}/export`, kind, scopes) };
}

function whyEmpty(isFiltered, judged) {
  if (isFiltered) return ["Nothing matches", "Try other words, or fewer filters."];
  if (judged) return ["No marks yet", "Mark results as relevant or not, and the ranking learns from it."];
  return ["Nothing is left", "You have been through the whole pile."];
}

function listenToKeys(list, signal) {
  const press = (selector) => () => list.current?.querySelector(selector)?.click();
  // A key that is held down must not judge a whole page.
  const judge = (selector) => (event) => {
    if (event.repeat) return;
    press(selector)();
    list.step(1);
  };
  const moves = { j: () => list.step(1), k: () => list.step(-1) };
  onKeys({ ...moves, y: judge(".yes"), n: judge(".no"), o: press(".opener"), m: press(".more-like") }, signal);
}
