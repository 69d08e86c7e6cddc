// Builds elements. Strings only ever become text nodes, so nothing in a document can turn into markup.

const SVG_TAGS = new Set(["svg", "g", "rect", "line", "text", "path"]);

/** `h("a.button", { href, onclick }, "Label")`. The attributes are optional; null and false children are dropped. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (isPresent(value)) element.setAttribute(name, value === true ? "" : value);
  }
  element.classList.add(...classes);
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isPresent));
  return element;
}

function isPresent(value) {
  return value !== null && value !== undefined && value !== false;
}

/** A message from the service, with what it puts in backticks shown as code. */
export function prose(message) {
  return message.split("`").map((part, place) => (place % 2 ? h("code", part) : part));
}

/** A link only if it leads to the web: a document's `javascript:` address stays text. */
export function outsideLink(url, ...label) {
  const attributes = { href: url, target: "_blank", rel: "noopener noreferrer" };
  return /^https?:\/\//i.test(url ?? "") ? h("a", attributes, label) : label;
}

/** Calls `actions[key]` for plain key presses, outside fields and dialogs, until the view is left. */
export function onKeys(actions, signal) {
  const press = (event) => {
    const isTyping = event.target.closest("input:not([type=range]), select, textarea, dialog");
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key](event);
  };
  addEventListener("keydown", press, { signal });
}

/** `latest(promise)` never settles once a newer one was passed, so a slow answer cannot overwrite a newer one. */
export function latestOnly() {
  let newest;
  return (promise) => {
    newest = promise;
    return promise.finally(() => newest !== promise && new Promise(() => {}));
  };
}
