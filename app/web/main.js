// Shows the view that the address names, or asks for a key first.

import { access } from "./lib/api.js";
import { h } from "./lib/dom.js";
import { currentRoute } from "./lib/routes.js";
import { emptyState, errorState, toast } from "./parts/notices.js";
import { collectionView } from "./views/collection.js";
import { jobView } from "./views/job.js";
import { keyView } from "./views/key.js";
import { collectionsView, jobsView, modelsView } from "./views/lists.js";
import { modelView } from "./views/model.js";
import { startView } from "./views/start.js";

// For each section, the view of it all and the view of one thing in it.
const SECTIONS = new Map([
  ["", [startView]],
  ["models", [modelsView, modelView]],
  ["collections", [collectionsView, collectionView]],
  ["jobs", [jobsView, jobView]],
  ["key", [keyView]],
]);
const main = document.querySelector("main");
let visit = new AbortController();

async function show() {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  main.ariaBusy = "true";
  const content = await build(signal).catch(errorState);
  if (signal.aborted) return;
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  main.replaceChildren(content);
  main.ariaBusy = null;
  const heading = main.querySelector("h1:not(.slogan)")?.textContent;
  document.title = heading ? `${heading} · morelike` : "morelike";
  (main.querySelector("[autofocus]") ?? main).focus({ preventScroll: true });
  scrollTo(0, 0);
}

async function build(signal) {
  const { section, ...route } = currentRoute();
  for (const link of document.querySelectorAll(".masthead nav a")) {
    link.ariaCurrent = link.hash === `#/${section}` ? "page" : null;
  }
  const granted = await access();
  document.body.classList.toggle("read-only", Boolean(granted.read_only));
  document.querySelector("#key-link").hidden = !granted.key_required;
  const view = granted.workspace ? (SECTIONS.get(section)?.[route.name ? 1 : 0] ?? missingView) : keyView;
  return view({ ...route, granted, signal });
}

function missingView() {
  return emptyState("There is no such page", "The link may be cut short.", h("a.button", { href: "#/" }, "Start here"));
}

addEventListener("hashchange", show);
// Event handlers leave their failures to this one place.
addEventListener("unhandledrejection", (event) => {
  const { name, message, code } = event.reason;
  if (name === "AbortError" || name === "Problem") event.preventDefault();
  if (code === "unauthorized") show();
  else if (name !== "AbortError") toast(message, "error");
});
// A file dropped beside its box would replace the page.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
show();
