// A collection's documents: in the order of import, or by their likeness to a text or to one document.

import { get, path, post } from "../lib/api.js";
import { fill, h, latestOnly } from "../lib/dom.js";
import { counted, nounFor } from "../lib/words.js";
import { deleteButton } from "./actions.js";
import { card, documentPath, titleOf } from "./card.js";
import { form, moreButton, option } from "./controls.js";
import { chip, filters } from "./filters.js";
import { emptyState, errorState } from "./notices.js";

const HITS = 50;

export function moreLikeLink(link, { collection, id }) {
  return h(
    "a.button.quiet.more-like",
    { href: link({ in: collection, from: collection, like: id }) },
    "More like this",
  );
}

/** `link(query)` gives the address of this same view with another query. */
export async function explorer({ collections, kind, query, link }) {
  const collection = query.get("in") ?? collections[0];
  const [text, like, from] = [query.get("text"), query.get("like"), query.get("from") ?? collection];
  const go = (changes) =>
    (location.hash = link({ in: collection, text, like, from: like && from, ...filter.values, ...changes }));
  const filter = filters(query, [collection], load);
  const [place, latest] = [h("div.stack.tight"), latestOnly()];

  function cardOf(found) {
    // With one example, there is no need to say which is the closest.
    const item = { collection, ...found, reasons: found.reasons && { ...found.reasons, examples: [] } };
    const removal = deleteButton("document", titleOf(item), documentPath(item), () => element.remove());
    const element = card(item, { kind, actions: [moreLikeLink(link, item), !text && !like && removal] });
    return element;
  }

  async function similar() {
    const examples = like ? { ids: [like], from_collection: from } : { texts: [text] };
    const body = { ...examples, ...filter.values, limit: HITS, explain: true };
    const { items } = await post(path`/collections/${collection}/similar`, body);
    return (
      items.some(({ score }) => score !== 0) && [
        h("p.muted", "The most alike come first."),
        h("div.cards", items.map(cardOf)),
      ]
    );
  }

  async function all() {
    const list = h("div.cards");
    let total;
    const addPage = async (cursor) => {
      const page = await get(path`/collections/${collection}/documents`, { ...filter.values, cursor });
      list.append(...page.items.map(cardOf));
      total = page.total;
      return page.next_cursor;
    };
    const more = moreButton(await addPage(), addPage);
    return total && [h("p.muted", `${counted(total, nounFor(kind))}, in the order of import.`), list, more];
  }

  async function load() {
    const content = await latest((text || like ? similar() : all()).catch(errorState));
    fill(place, content || emptyState("Nothing matches", "Try other words, or fewer filters."));
  }

  const label = "Describe what you are looking for";
  const search = h("input", { type: "search", name: "text", value: text, placeholder: label, "aria-label": label });
  const choices = collections.map((name) => option(name, name, name === collection));
  const within = h("select", { "aria-label": "Collection", onchange: () => go({ in: within.value }) }, choices);
  const example = like && (await get(documentPath({ collection: from, id: like })));
  fill(place, h("p.muted", "Searching…"));
  load();
  const element = h(
    "div.stack.tight",
    form(
      ".row.toolbar",
      (typed) => go({ ...typed, like: null, from: null }),
      kind === "text" && [search, h("button.primary", "Search")],
      collections.length > 1 && within,
      filter.button,
    ),
    example &&
      h(
        "div.row",
        chip(`Like “${titleOf(example)}”`, () => go({ like: null, from: null })),
      ),
    filter.chips,
    place,
  );
  return { element, filter };
}
