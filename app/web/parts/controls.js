// Small controls that several views share.

import { h } from "../lib/dom.js";

export const field = (label, control) => h("label.field", h("span", label), control);
export const option = (value, label = value, selected = false) => h("option", { value, selected }, label);

export function choice(type, name, value, label, checked) {
  return h("label.choice", h("input", { type, name, value, checked }), h("span", label));
}

export function segmented(legend, name, labels) {
  const choices = Object.entries(labels).map(([value, label], place) => choice("radio", name, value, label, !place));
  return h("fieldset.segmented", h("legend", legend), h("div", choices));
}

/** A form that hands its values to `onSubmit` and stays on the page. */
export function form(classes, onSubmit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    onSubmit(Object.fromEntries(new FormData(event.target)));
  };
  return h(`form${classes}`, { onsubmit }, children);
}

export function heading(title, subtitle, ...actions) {
  return h("div.heading", h("div", h("h1", title), h("p.muted", subtitle)), h("div.row", actions));
}

/** Name and value pairs; those without a value are left out. */
export function facts(pairs) {
  const shown = pairs.filter(([, value]) => value || value === 0);
  return h(
    "dl.facts",
    shown.map(([name, value]) => h("div", h("dt", name), h("dd", value))),
  );
}

/** The values of a modal form, or null if the user backs out. */
export function ask(title, content, verb, tone = "primary") {
  return new Promise((resolve) => {
    const finish = (values) => {
      resolve(values);
      dialog.close();
    };
    const cancel = h("button", { type: "button", onclick: () => finish(null) }, "Cancel");
    const buttons = h("div.row.end", cancel, h("button", { class: tone }, verb));
    const dialog = h("dialog", { "aria-label": title }, form(".stack", finish, h("h2", title), content, buttons));
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(null);
    });
    document.body.append(dialog);
    dialog.showModal();
  });
}

/** A button that adds the page after `cursor`, for as long as there is one. `addPage` gives the next cursor. */
export function moreButton(cursor, addPage) {
  const onclick = async () => {
    button.disabled = true;
    cursor = await addPage(cursor).finally(() => (button.disabled = false));
    button.hidden = !cursor;
  };
  const button = h("button.more", { onclick, hidden: !cursor }, "Show more");
  return button;
}
