// Quantities as text, to the same digits as in the terminal.

const UNITS = [
  [1e9, "s"],
  [1e6, "ms"],
  [1e3, "µs"],
  [1, "ns"],
];

function threeDigits(value) {
  const size = Math.abs(value);
  return value.toFixed(size < 9.995 ? 2 : size < 99.95 ? 1 : 0);
}

function unitOf(ns) {
  return UNITS.find(([size]) => Math.abs(ns) >= size * 0.9995) ?? UNITS.at(-1);
}

export function duration(ns) {
  if (ns === 0) return "0";
  const [size, unit] = unitOf(ns);
  return `${threeDigits(ns / size)} ${unit}`;
}

/** With as many digits as tell apart times that are `stepNs` from one another. */
export function instant(ns, stepNs = 1) {
  if (ns === 0) return "0";
  const [size, unit] = unitOf(ns);
  const digits = Math.min(Math.max(Math.ceil(Math.log10(size / stepNs) - 1e-9), 0), 12);
  return `${(ns / size).toFixed(digits)} ${unit}`;
}

export function percent(fraction) {
  const value = fraction * 100;
  return `${value.toFixed(value !== 0 && Math.abs(value) < 0.995 ? 2 : 1)}%`;
}

export function count(value) {
  return String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function number(value) {
  const size = Math.abs(value);
  return size >= 999.5 && size < 1e15 ? count(value) : String(Number(value.toPrecision(4)));
}

export function bytes(value) {
  const power = Math.min(Math.floor(Math.log2(Math.max(Math.abs(value), 1)) / 10), 3);
  if (power === 0) return `${value} B`;
  return `${threeDigits(value / 1024 ** power)} ${["KiB", "MiB", "GiB"][power - 1]}`;
}

export function plural(amount, noun) {
  return `${count(amount)} ${noun}${amount === 1 ? "" : "s"}`;
}

export function words(key) {
  return key.replaceAll("_", " ");
}

/** About `wanted` round values from `low` to `high`, and the distance between them. */
export function ticks(low, high, wanted) {
  const rough = (high - low || 1) / Math.max(wanted, 1);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.999);
  const first = Math.ceil(low / step);
  const length = Math.max(Math.floor(high / step + 1e-9) - first + 1, 0);
  return { step, values: Array.from({ length }, (_, i) => (first + i) * step) };
}
