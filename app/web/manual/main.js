// The API's manual, drawn from this server's own OpenAPI document.

import { fill, h, prose } from "../lib/dom.js";
import { callSection } from "./call.js";
import { schemaReader } from "./schema.js";

const CONVENTIONS = [
  "Import your examples and your corpus into collections, train a model on them, and read its results.",
  "A call that starts a job answers 202 with that job. With `wait=60` it answers when the job ends.",
  "Lists take `limit` and `cursor`, and give the `next_cursor`.",
  "Errors are RFC 9457 problem documents: `code` is for programs, and `detail` says what to do.",
  "Once the server has keys, add `-H 'Authorization: Bearer KEY'` to each call.",
];

const openapi = await (await fetch("openapi.json")).json();
const reader = schemaReader(openapi.components);
const calls = Object.entries(openapi.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, call]) => ({ path, method, ...call })),
);
const groups = [...Map.groupBy(calls, ({ tags }) => tags[0])];
const link = ({ operationId, summary }) => h("a", { href: `#${operationId}` }, summary);

fill(
  document.querySelector("main"),
  h(
    "div.manual",
    h("nav.contents", { "aria-label": "Calls" }, ...groups.map(([tag, members]) => [h("b", tag), members.map(link)])),
    h(
      "div.stack",
      h(
        "div",
        h("h1", "The API"),
        h("p.muted", `morelike ${openapi.info.version} · `, h("a", { href: "openapi.json" }, "openapi.json")),
      ),
      h("ul.bullets", ...CONVENTIONS.map((line) => h("li", prose(line)))),
      groups.map(([tag, members]) => [h("h2", tag), members.map((call) => callSection(call, reader))]),
    ),
  ),
);
document.getElementById(location.hash.slice(1))?.scrollIntoView();
