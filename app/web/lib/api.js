// The public API, with the key if there is one. Every failure is thrown as a Problem.

const KEY_ITEM = "morelike-key";
const POLL_SECONDS = 0.4;
const UNREACHABLE = { code: "unreachable", detail: "The server did not answer. Is `morelike serve` still running?" };

export class Problem extends Error {
  name = "Problem";

  constructor({ code, detail }) {
    super(detail);
    this.code = code;
  }
}

export const storedKey = () => sessionStorage.getItem(KEY_ITEM) ?? localStorage.getItem(KEY_ITEM);

export function storeKey(key, forGood) {
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(KEY_ITEM);
  if (key) (forGood ? localStorage : sessionStorage).setItem(KEY_ITEM, key);
}

/** A tag for templates: path`/models/${name}` escapes the name. */
export function path(parts, ...values) {
  return `v1${String.raw(parts, ...values.map(encodeURIComponent))}`;
}

/** A list gives a parameter for each of its values. Empty values are left out. */
export function withQuery(address, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, value]) => [value].flat().map((each) => [name, each]));
  const search = new URLSearchParams(pairs.filter(([, value]) => (value ?? "") !== "")).toString();
  return search ? `${address}?${search}` : address;
}

export const access = () => get("access");
export const get = async (address, query) => (await send("GET", withQuery(address, query))).json();
export const post = async (address, body = {}) => (await send("POST", address, body)).json();
export const remove = (address) => send("DELETE", address);

export async function getAll(address) {
  const items = [];
  for (let page = {}; page.next_cursor !== null; items.push(...page.items)) {
    page = await get(address, { limit: 1000, cursor: page.next_cursor });
  }
  return items;
}

/** Not a plain link, which could carry no key. */
export async function download(address, query) {
  const response = await send("GET", withQuery(address, query));
  const link = document.createElement("a");
  link.download = response.headers.get("content-disposition").match(/filename="(.*)"/)[1];
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** The import's job. Unlike fetch, XMLHttpRequest tells how much has been sent. */
export function upload(collection, files, options, onProgress, signal) {
  const form = new FormData();
  for (const file of files) form.append("file", file);
  const request = new XMLHttpRequest();
  request.open("POST", withQuery(path`/collections/${collection}/imports`, options));
  request.responseType = "json";
  for (const header of Object.entries(authorization())) request.setRequestHeader(...header);
  request.upload.onprogress = ({ loaded, total }) => onProgress({ stage: "uploading", fraction: loaded / total });
  signal.addEventListener("abort", () => request.abort());
  return new Promise((resolve, reject) => {
    request.onload = () =>
      request.status === 202 ? resolve(request.response) : reject(refusal(request.response, request.status));
    request.onerror = () => reject(new Problem(UNREACHABLE));
    request.onabort = () => reject(new Problem({ code: "canceled", detail: "The upload was canceled." }));
    request.send(form);
  });
}

export const isUnfinished = (job) => job.status === "queued" || job.status === "running";

/** The job once it has ended, in whichever way. */
export async function follow(job, signal, onProgress) {
  while (isUnfinished(job)) {
    onProgress?.(job.progress);
    job = await get(path`/jobs/${job.id}`, { wait: POLL_SECONDS });
    signal?.throwIfAborted();
  }
  return job;
}

export function resultOf(job) {
  if (job.status === "succeeded") return job.result;
  throw new Problem(job.error ?? { code: "canceled", detail: "The job was canceled." });
}

function authorization() {
  return storedKey() ? { Authorization: `Bearer ${storedKey()}` } : {};
}

async function send(method, address, body) {
  const headers = { ...authorization(), ...(body && { "Content-Type": "application/json" }) };
  const response = await fetch(address, { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new Problem(UNREACHABLE);
  });
  if (!response.ok) throw refusal(await response.json().catch(() => null), response.status);
  return response;
}

function refusal(body, status) {
  return new Problem(body?.code ? body : { code: "unexpected_answer", detail: `The server answered ${status}.` });
}
