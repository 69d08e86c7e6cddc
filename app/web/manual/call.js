// One call of the API: what it does, an example, what it takes and what it answers.

import { h, prose } from "../lib/dom.js";

const JSON_TYPE = "application/json";

export function callSection(call, reader) {
  const { method, path, summary, description, operationId, parameters = [], requestBody, responses } = call;
  const body = requestBody?.content[JSON_TYPE]?.schema;
  const [status, success] = Object.entries(responses).find(([code]) => code < 300);
  const [{ schema: answer, example } = {}] = Object.values(success.content ?? {});
  const members = answer && reader.propertiesOf(answer).filter((each) => each.description);
  const given = parameters.filter((each) => each.in !== "path");
  const failures = Object.entries(responses).filter(([code]) => code >= 400);
  return h(
    "section.panel.stack.tight.call",
    { id: operationId },
    h("h3", summary),
    h("p.route", h("span.badge", { class: method }, method.toUpperCase()), h("code", path)),
    description && h("p", prose(description)),
    h("pre", { tabindex: 0 }, curl(call, body)),
    table("Parameters", given, reader),
    body && table("Body", reader.propertiesOf(body), reader),
    h(
      "details",
      h("summary", `Answer: ${status}`),
      example && h("pre", { tabindex: 0 }, typeof example === "string" ? example : JSON.stringify(example, null, 2)),
      members && table("Its members", members, reader),
      h("ul.failures", ...failures.map(([code, failure]) => h("li", h("b", code), " ", prose(failure.description)))),
    ),
  );
}

function curl({ method, path, parameters = [], requestBody }, body) {
  const filled = path.replace(
    /{(\w+)}/g,
    (_, name) => parameters.find((each) => each.name === name).schema.examples[0],
  );
  const waits = method === "post" && parameters.some(({ name }) => name === "wait");
  const address = new URL(`.${filled}${waits ? "?wait=60" : ""}`, location).href;
  if (body) return `curl '${address}' \\\n  --json '${JSON.stringify(body.examples[0])}'`;
  if (requestBody) return `curl '${address}' \\\n  -F file=@examples/papers.jsonl`;
  return `curl ${method === "get" ? "" : `-X ${method.toUpperCase()} `}'${address}'`;
}

function table(title, members, reader) {
  const rows = members.map(({ name, schema, description = "", required }) => {
    const usual = JSON.stringify(schema.default ?? null);
    const fallback = !["null", "[]", "{}"].includes(usual) && `, by default ${usual}`;
    const type = h("span.muted", reader.typeOf(schema), required ? ", required" : fallback);
    return h("div", h("dt", h("code", name)), h("dd", prose(description), " ", type));
  });
  return rows.length > 0 && [h("h4", title), h("dl.facts", rows)];
}
