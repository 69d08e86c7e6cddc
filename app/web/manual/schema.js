// Reading JSON Schemas: their types in words, and their members.

export function schemaReader(components) {
  const resolve = ({ $ref, ...own }) => ($ref ? { ...components.schemas[$ref.split("/").at(-1)], ...own } : own);

  /** Without the null that makes it optional. */
  const alternatives = (schema) =>
    (resolve(schema).anyOf ?? [schema]).map(resolve).filter(({ type }) => type !== "null");

  function typeOf(schema) {
    const names = alternatives(schema).map((each) => {
      if (each.enum) return each.enum.join(" | ");
      return each.type === "array" ? `list of ${typeOf(each.items)}` : (each.format ?? each.type ?? "any");
    });
    return names.join(" or ");
  }

  /** An object's properties, in the shape of OpenAPI's parameters. Those of its `items` follow. */
  function propertiesOf(schema, prefix = "") {
    const { properties = {}, required = [] } = alternatives(schema)[0];
    return Object.entries(properties).flatMap(([name, each]) => [
      { name: prefix + name, schema: each, description: each.description, required: required.includes(name) },
      ...(name === "items" ? propertiesOf(each.items, "items[].") : []),
    ]);
  }

  return { typeOf, propertiesOf };
}
