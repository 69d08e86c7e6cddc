// Getting files from the user, and importing them with a progress bar.

import { follow, path, post, resultOf, upload } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { progressBar } from "./notices.js";

export function dropZone(label, onFiles) {
  const offer = (files) => files.length && onFiles(files);
  const onchange = () => {
    offer([...input.files]);
    input.value = "";
  };
  const input = h("input.unseen", { type: "file", multiple: true, "aria-label": label, onchange });
  const hover = (isOver) => () => zone.classList.toggle("over", isOver);
  const ondrop = async ({ dataTransfer }) => {
    zone.classList.remove("over");
    const items = [...dataTransfer.items].filter(({ kind }) => kind === "file");
    offer((await Promise.all(items.map(filesOfItem))).flat());
  };
  const events = { ondragover: hover(true), ondragleave: hover(false), ondrop };
  const zone = h("label.drop", events, input, h("span", "Drop files or a folder, or ", h("u", "choose files")));
  return zone;
}

function filesOfItem(item) {
  const entry = item.webkitGetAsEntry();
  return entry?.isDirectory ? filesUnder(entry) : item.getAsFile();
}

async function filesUnder(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) return [await new Promise((resolve, reject) => entry.file(resolve, reject))];
  const reader = entry.createReader();
  const readSome = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
  const children = [];
  for (let some = await readSome(); some.length; some = await readSome()) children.push(...some);
  return (await Promise.all(children.map(filesUnder))).flat();
}

/** The import's report. Its progress is shown in `place` meanwhile, with a button that aborts `stopper`. */
export async function runImport(place, collection, files, options, stopper = new AbortController()) {
  const bar = progressBar(() => stopper.abort());
  fill(place, bar.element);
  stopper.signal.throwIfAborted();
  const job = await upload(collection, files, options, bar.update, stopper.signal);
  stopper.signal.onabort = () => post(path`/jobs/${job.id}/cancel`);
  return resultOf(await follow(job, null, bar.update));
}
