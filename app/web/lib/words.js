// Numbers, times and names as people read them.

const AGES = [
  ["year", 31_536_000],
  ["month", 2_592_000],
  ["day", 86_400],
  ["hour", 3_600],
  ["minute", 60],
];

export const number = (value) => Math.round(value).toLocaleString("en");
export const percent = (share) => `${Math.round(share * 100)}%`;
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const nounFor = (kind) => (kind === "table" ? "row" : "document");
export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const listed = (items) => new Intl.ListFormat("en-GB").format(items);

export function span({ low, high }, format) {
  if (low === null) return `at most ${format(high)}`;
  return format(low) === format(high) ? format(low) : `${format(low)}–${format(high)}`;
}

export function ago(time) {
  const seconds = (Date.now() - new Date(time)) / 1000;
  const [unit, size] = AGES.find(([, size]) => seconds >= size) ?? [];
  return unit ? new Intl.RelativeTimeFormat("en").format(-Math.floor(seconds / size), unit) : "just now";
}

export function fieldText(value) {
  if (Array.isArray(value)) return value.map(fieldText).join("; ");
  return value?.constructor === Object ? JSON.stringify(value) : String(value ?? "");
}

/** A name that the API takes and that is not in `taken`, from a file's name or any other text. */
export function freeName(text, taken) {
  const plain = text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const stem = (plain.match(/[a-z0-9]+/g) ?? ["documents"]).join("-").slice(0, 60);
  let name = stem;
  for (let count = 2; taken.includes(name); count++) name = `${stem}-${count}`;
  return name;
}
