// The spread of scores: the pile above the axis, the examples below it, and the cut across both.

import { h } from "../lib/dom.js";

const [WIDTH, PILE_HEIGHT, EXAMPLES_HEIGHT, GAP] = [300, 84, 26, 1];

export function scorePlot(bins, cut) {
  const step = WIDTH / bins.length;
  // On a square-root scale, or the few good documents would vanish beside the many others.
  const bars = (name, room, top) => {
    const most = Math.max(1, ...bins.map((bin) => bin[name]));
    const drawn = bins.map((bin, place) => {
      const height = bin[name] && Math.max(2, room * Math.sqrt(bin[name] / most));
      const shape = { x: place * step, y: top(height), width: step - GAP, height, rx: 1 };
      return h("rect", { ...shape, class: (bin.low + bin.high) / 2 >= cut && "kept" });
    });
    return h("g", { class: name }, drawn);
  };
  const x = step * placeOf(bins, cut);
  const bottom = PILE_HEIGHT + 2 * GAP + EXAMPLES_HEIGHT;
  return h(
    "svg.plot",
    { viewBox: `0 0 ${WIDTH} ${bottom}`, role: "img", "aria-label": "The scores of the pile and of your examples" },
    bars("documents", PILE_HEIGHT, (height) => PILE_HEIGHT - height),
    bars("examples", EXAMPLES_HEIGHT, () => PILE_HEIGHT + 2 * GAP),
    h("line.axis", { x1: 0, x2: WIDTH, y1: PILE_HEIGHT + GAP, y2: PILE_HEIGHT + GAP }),
    h("line.cut", { x1: x, x2: x, y1: 0, y2: bottom }),
  );
}

/** How many bins from the left a score lies. */
export function placeOf(bins, score) {
  const [low, high] = [bins[0].low, bins.at(-1).high];
  return bins.length * Math.min(1, Math.max(0, (score - low) / (high - low)));
}
