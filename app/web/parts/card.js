// One document or row: as a result, a similar hit, an audit's question or part of a collection.

import { get, path } from "../lib/api.js";
import { fill, h, outsideLink } from "../lib/dom.js";
import { fieldText, percent } from "../lib/words.js";
import { facts } from "./controls.js";

const BYLINE_FIELDS = ["authors", "venue", "year", "folder"];
const SNIPPET_CHARS = 300;
const TERMS_SHOWN = 6;
const COLUMNS_SHOWN = 8;
const HEADING_CHARS = 70;
const HEADING_VALUES = 3;
const DERIVED_ID = /^[0-9a-f]{16}$/;
// In scripts that put spaces between words, a term must not be marked inside another word.
const SPACED = "[\\p{sc=Latin}\\p{sc=Cyrillic}\\p{sc=Greek}\\p{sc=Arabic}\\p{sc=Hebrew}\\d]";

export const documentPath = ({ collection, id }) => path`/collections/${collection}/documents/${id}`;

/** Without a title, an address or an id of the user's, a document goes by how it begins. */
export function titleOf({ title, url, id, snippet, text = snippet, fields = {} }) {
  if (title || url || !DERIVED_ID.test(id)) return title || url || id;
  const beginning = text
    ? `${text
        .trim()
        .slice(0, HEADING_CHARS)
        .replace(/(\n.*| \S*)$/s, "")}…`
    : "";
  return beginning || Object.values(fields).slice(0, HEADING_VALUES).map(fieldText).join(" · ") || id;
}

export function card(item, { kind, showsCollection, actions, opened }) {
  const terms = item.reasons?.terms.slice(0, TERMS_SHOWN).map(({ term }) => term) ?? [];
  // A result that was marked relevant is an example itself.
  const nearest = item.reasons?.examples.find(({ collection, id }) => collection !== item.collection || id !== item.id);
  const brief = () => (kind === "table" ? columns(item, terms, COLUMNS_SHOWN) : text(snippetOf(item), terms));
  const body = h("div.body", brief());
  const toggle = async () => {
    const opens = opener.ariaExpanded === "false";
    fill(body, opens ? await whole(item, kind, terms) : brief());
    opener.ariaExpanded = opens;
    opener.textContent = opens ? "Less" : "Details";
  };
  const opener = h("button.quiet.opener", { onclick: toggle, "aria-expanded": "false" }, "Details");
  if (opened) whole(item, kind, terms).then((content) => fill(body, content));
  return h(
    "article.card",
    { tabindex: -1 },
    h("div.top", h("h2", { dir: "auto" }, outsideLink(item.url, marked(titleOf(item), terms))), verdict(item)),
    h("p.byline", byline(item, kind, showsCollection).join(" · ")),
    body,
    item.reasons && reasons(kind === "table" ? [] : terms, nearest),
    h("div.row.actions", actions, !opened && opener),
  );
}

function snippetOf({ snippet, text }) {
  return snippet ?? (text.length > SNIPPET_CHARS ? `${text.slice(0, SNIPPET_CHARS)}…` : text);
}

function text(content, terms, classes = "") {
  return h(`p${classes}`, { dir: "auto" }, marked(content, terms));
}

async function whole(item, kind, terms) {
  if (kind === "table") return columns(item, terms, Infinity);
  const { id, url, text: content, fields } = await get(documentPath(item));
  const known = Object.entries(fields).map(([name, value]) => [name, fieldText(value)]);
  const copies = item.duplicates?.map((copy) => `${copy.id} in ${copy.collection}`).join("; ");
  const link = url && outsideLink(url, url);
  return [text(content, terms, ".whole"), facts([["id", id], ["link", link], ...known, ["copies", copies]])];
}

/** The columns that raised the score come first. */
function columns({ fields }, terms, limit) {
  const names = [...new Set([...terms, ...Object.keys(fields)])].slice(0, limit);
  const value = (name) => h(terms.includes(name) ? "mark" : "span", fieldText(fields[name]) || "–");
  return h("div.columns", facts(names.map((name) => [name, value(name)])));
}

function byline({ fields, url, collection, duplicates }, kind, showsCollection) {
  const known = kind === "table" ? [] : BYLINE_FIELDS.map((name) => fieldText(fields[name]));
  const copies = duplicates?.length && `found ${duplicates.length + 1} times`;
  return [showsCollection && collection, ...known, URL.parse(url)?.hostname, copies].filter(Boolean);
}

function verdict({ label, probability, score, judged }) {
  // Only the user can be certain.
  const chance = percent(judged ? probability : Math.min(probability, 0.99));
  if (label) return h("span.badge.label", label, probability && ` ${chance}`);
  if (probability !== undefined) return h("span.score", { title: "The chance that it is relevant" }, chance);
  return score !== undefined && h("span.score", { title: "Score: higher is more alike" }, score.toFixed(2));
}

function reasons(terms, nearest) {
  const closest =
    nearest && !DERIVED_ID.test(titleOf(nearest)) && h("span.nearest", "Closest to ", h("i", titleOf(nearest)));
  return h("p.reasons", termChips(terms), closest);
}

export const termChips = (terms) => terms.map((term) => h("span.term", { dir: "auto" }, term));

function marked(content, terms) {
  if (!terms.length) return content;
  const escaped = (term) => term.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replaceAll(" ", "[\\s\\p{P}]+");
  const patterns = terms.toSorted((one, other) => other.length - one.length).map(escaped);
  const boundary = `(?:(?<!${SPACED})|(?!${SPACED}))`;
  const parts = content.split(new RegExp(`${boundary}(${patterns.join("|")})${boundary}`, "iu"));
  return parts.map((part, place) => (place % 2 ? h("mark", part) : part));
}
