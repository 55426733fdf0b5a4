// The analyses of each op. Their tables come as text, from report/op_tables.cpp.
import { card, el, longName, note, table } from "../dom.js";
import { flameGraph } from "./flame_graph.js";
import { rooflineChart } from "./roofline.js";

function analysisTable({ columns, rows }) {
  const named = ([name, ...figures]) => [
    name.startsWith("  ") ? el("span.beneath", { title: name }, name.trim()) : longName(name),
    ...figures,
  ];
  return table(
    columns.map((text, i) => [text[0].toUpperCase() + text.slice(1), i === 0 ? "name" : "num"]),
    rows.map(named),
  );
}

export function analysisCards({ op_tables: tables, result: { collected } }) {
  const charts = { hotspots: flameGraph, hpc: rooflineChart };
  return (tables ?? []).map((entry, i) =>
    card(
      { id: entry.analysis, title: entry.title, label: i === 0 ? "Analyses" : null },
      charts[entry.analysis]?.(collected),
      entry.rows.length > 0 && analysisTable(entry),
      entry.notes.map((text) => note(text)),
    ),
  );
}
