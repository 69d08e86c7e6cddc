// Addresses look like #/models/bees/audit?words=hive. All that a view shows is in them, so they can be shared.

import { withQuery } from "./api.js";

export function currentRoute() {
  const [place, search] = location.hash.slice(2).split("?");
  const [section, name, tab] = place.split("/").map(decodeURIComponent);
  return { section, name, tab, query: new URLSearchParams(search) };
}

export function linkTo(segments, query) {
  return withQuery(`#/${segments.filter(Boolean).map(encodeURIComponent).join("/")}`, query);
}

/** Notes a change that the view has made itself, without building the view again. */
export function remember(changes) {
  const { section, name, tab, query } = currentRoute();
  const before = Object.fromEntries([...query.keys()].map((key) => [key, query.getAll(key)]));
  history.replaceState(null, "", linkTo([section, name, tab], { ...before, ...changes }));
}

export function rebuild() {
  dispatchEvent(new Event("hashchange"));
}
