// A model's results as cards. It can take a new ranking without moving what the user is looking at.

import { fill, h, latestOnly } from "../lib/dom.js";
import { moreButton } from "./controls.js";

const PAGE_SIZE = 20;
const MOST_AT_ONCE = 1000;

export class RankedList {
  #list = h("div.cards.ranked");
  #footer = h("div");
  #items = new WeakMap();
  #latest = latestOnly();
  #cut = null;
  element = h("div.stack", this.#list, this.#footer);

  /** `fetchPage(paging)` gives a page of results, `cardOf(item)` a card, and `onPage` hears of each first page. */
  constructor(fetchPage, cardOf, onPage) {
    Object.assign(this, { fetchPage, cardOf, onPage });
  }

  get cards() {
    return [...this.#list.children];
  }

  get current() {
    return document.activeElement.closest(".card");
  }

  async load() {
    const page = await this.#latest(this.fetchPage({ limit: PAGE_SIZE }));
    fill(this.#list);
    this.#continueWith(page);
  }

  /** Cards that were marked, opened or are pointed at stay where they are, with all above them. */
  async rerank() {
    const limit = Math.min(MOST_AT_ONCE, Math.max(PAGE_SIZE, this.cards.length));
    const page = await this.#latest(this.fetchPage({ limit }));
    const inUse = ":focus-within, :hover, :has([aria-pressed=true], [aria-expanded=true])";
    const staying = this.cards.findLastIndex((card) => card.matches(inUse)) + 1;
    for (const card of this.cards.slice(staying)) card.remove();
    this.#continueWith(page);
    for (const card of this.cards.slice(staying)) card.classList.add("fresh");
  }

  set cut(score) {
    this.#cut = score;
    const lastAbove = this.cards.findLastIndex((card) => this.#items.get(card).score >= score);
    this.cards.forEach((card, place) =>
      card.classList.toggle("first-below", score !== null && place === lastAbove + 1),
    );
  }

  step(by) {
    const card = this.cards[this.current ? this.cards.indexOf(this.current) + by : 0];
    card?.focus({ preventScroll: true });
    card?.scrollIntoView({ block: "nearest" });
    if (card === this.cards.at(-1)) this.#footer.querySelector(".more:not([hidden])")?.click();
  }

  #continueWith(page) {
    const more = moreButton(this.#append(page), async (cursor) => {
      const next = await this.fetchPage({ limit: PAGE_SIZE, cursor });
      return more.isConnected && this.#append(next);
    });
    fill(this.#footer, more);
    this.onPage(page);
  }

  #append({ items, next_cursor }) {
    const identity = ({ collection, id }) => `${collection}/${id}`;
    const shown = new Set(this.cards.map((card) => identity(this.#items.get(card))));
    for (const item of items.filter((each) => !shown.has(identity(each)))) {
      this.#items.set(this.#list.appendChild(this.cardOf(item)), item);
    }
    this.cut = this.#cut;
    return next_cursor;
  }
}
