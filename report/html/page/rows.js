import { el } from "./dom.js";
import { duration, percent } from "./format.js";

/** The ledger's rows in order, with their meanings. colors.css gives each its colour. */
export const ROWS = {
  input: "Producing or waiting for the next batch",
  host_ops: "Inside an op on the CPU",
  device_ops: "A kernel or memset on a device",
  transfer: "Copies and conversions",
  collective: "Communication between ranks",
  launch: "Device API calls while the device is idle",
  compile: "JIT compilation, module loading, graph tracing",
  python: "The interpreter",
  framework: "A framework's compiled code outside any op",
  other_code: "Other compiled code outside any op",
  wait: "Blocked, with nothing of the step running",
  preempted: "Ready to run but off the CPU",
  unattributed: "No evidence",
};

export function rowLabel(row) {
  return el("span.row", { title: ROWS[row] }, el("i.paint", { "data-row": row }), row);
}

/** A bar in a row's colour that fills `share` of its cell. */
export function meter(row, share) {
  const width = Math.min(Math.max(share ?? 0, 0), 1) * 100;
  return el("span.meter", el("i.paint", { "data-row": row, style: `width:${width}%` }));
}

/** A ledger as one bar, which is full at `fullNs` a step. */
export function ledgerBar(ledger, fullNs = ledger.step_ns) {
  const rows = ledger.rows.filter((entry) => entry.step_ns > 0);
  const text = (entry) => `${entry.row} ${duration(entry.step_ns)}, ${percent(entry.share)}`;
  return el(
    "div.stack",
    {
      role: "img",
      "aria-label": rows.map(text).join("; "),
      style: `width:${(ledger.step_ns / fullNs) * 100}%`,
    },
    rows.map((entry) =>
      el("i.paint", { "data-row": entry.row, title: text(entry), style: `flex:${entry.share}` }),
    ),
  );
}

/** The rows that have time in any of the ledgers, in order. */
export function rowsIn(ledgers) {
  const has = (row) => (ledger) => ledger.rows.some((e) => e.row === row && e.step_ns > 0);
  return Object.keys(ROWS).filter((row) => ledgers.some(has(row)));
}

export function legend(rows, ...more) {
  return el("div.legend", rows.map(rowLabel), more);
}
