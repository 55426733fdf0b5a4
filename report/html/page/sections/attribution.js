import { card, el, facts, longName, table } from "../dom.js";

function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

// A TextTable of report/attribution_text.hpp, without the columns that are empty.
function textTable({ columns, figures, rows }) {
  const used = columns.map((_, i) => i).filter((i) => rows.some((cells) => cells[i] !== ""));
  const kind = (i) => (i === 0 ? "name" : i <= figures ? "num" : "faint");
  return table(
    used.map((i) => [capitalised(columns[i]), kind(i)]),
    rows.map((cells) => used.map((i) => (i === 0 ? longName(cells[i]) : cells[i]))),
  );
}

export function costsCard({ tables, fields }) {
  if (tables.costs.rows.length + fields.length === 0) return null;
  const phrases = (list) => list.map((phrase) => el("span.phrase", phrase));
  return card(
    { id: "costs", title: "What costs most" },
    tables.costs.rows.length > 0 && textTable(tables.costs),
    facts(
      fields.map(([label, list]) => [capitalised(label), phrases(list)]),
      "fields",
    ),
  );
}

export function programCards({ tables }) {
  const titles = {
    lines: "Your lines",
    groups: "Groups",
    kernels: "Kernels",
    graphs: "CUDA graphs",
    work: "FLOPs and bytes",
  };
  return Object.entries(titles).map(
    ([id, title]) => tables[id].rows.length > 0 && card({ id, title }, textTable(tables[id])),
  );
}
