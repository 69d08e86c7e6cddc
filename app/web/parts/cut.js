// Where to stop reading: the plot, the slider, and what to expect of that cut.

import { get } from "../lib/api.js";
import { fill, h, latestOnly } from "../lib/dom.js";
import { remember } from "../lib/routes.js";
import { number, percent } from "../lib/words.js";
import { field, option } from "./controls.js";
import { basisNote, estimateList } from "./estimates.js";
import { notice } from "./notices.js";
import { placeOf, scorePlot } from "./plot.js";

const BINS = 50;
const RECALLS = ["0.8", "0.9", "0.95"];

/** `onCut` gets the lowest relevant score. `load(model)` must be called for each version. */
export function cutPanel(address, query, onCut) {
  // A moved cut is remembered as a count, because scores change their meaning with each version.
  let wish = { keep: query.get("keep"), recall: query.get("recall") };
  let model, scores;
  const [headline, plot, expectations] = [h("p.headline"), h("div"), h("div.stack.tight")];
  const latest = latestOnly();
  // It counts the bins that are kept, from the right.
  const slider = h("input", { type: "range", dir: "rtl", min: 1, max: BINS, "aria-label": "The cut" });
  const targets = RECALLS.map((recall) => option(recall, `Reach ${percent(recall)} recall`));
  const dragged = h("option", { value: "dragged", hidden: true }, "Where you dragged it");
  const aim = h("select", option("", "Balanced"), targets, dragged);

  async function settle() {
    if (wish.keep) {
      const distance = ({ kept }) => Math.abs(kept - wish.keep);
      return atBin(scores.bins.reduce((best, bin) => (distance(bin) < distance(best) ? bin : best)));
    }
    const above = { relevant: true, judged: "include", limit: 1, recall: wish.recall };
    const { cut, total } = await get(`${address}/results`, above);
    return { cut, kept: total, ...(wish.recall ? { recall: { low: Number(wish.recall), high: 1 } } : model.estimates) };
  }

  function show({ cut, kept, recall, precision }, ...remarks) {
    const estimates = estimateList({ ...model.estimates, unread: model.unread, recall, precision });
    fill(headline, h("b", number(kept)), ` of ${number(scores.total)} are above the cut`);
    fill(plot, scorePlot(scores.bins, cut));
    fill(expectations, remarks, estimates, estimates && basisNote(scores.basis));
    slider.value = BINS - Math.round(placeOf(scores.bins, cut));
    slider.ariaValueText = headline.textContent;
    aim.value = wish.keep ? dragged.value : (wish.recall ?? "");
    onCut(cut);
  }

  async function update(...remarks) {
    try {
      show(await latest(settle()), ...remarks);
    } catch (error) {
      if (!wish.recall) throw error;
      remember((wish = { keep: null, recall: null }));
      await update(notice("warning", error.message));
    }
  }

  slider.addEventListener("input", () => {
    const bin = scores.bins[BINS - slider.value];
    wish = { keep: String(bin.kept), recall: null };
    show(atBin(bin));
  });
  slider.addEventListener("change", () => remember(wish));
  aim.addEventListener("change", () => {
    remember((wish = { keep: null, recall: aim.value || null }));
    return update();
  });
  const legend = h(
    "p.fine.legend",
    h("span.documents", "the pile"),
    h("span.examples", "your examples"),
    h("span", "more alike →"),
  );
  return {
    element: h("div.stack.tight", headline, h("div", plot, slider, legend), field("Cut", aim), expectations),
    async load(version) {
      [model, scores] = [version, await get(`${address}/scores`, { bins: BINS })];
      await update();
    },
  };
}

const atBin = (bin) => ({ ...bin, cut: bin.low });
