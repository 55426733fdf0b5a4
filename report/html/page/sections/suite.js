// A gate's verdict, and the tables of a suite's runs and grids.
import { card, el, longName, note, table } from "../dom.js";

export function gateNotice({ gate, result }) {
  return gate && el(result.gate.passed ? "p.notice" : "p.notice.alarm", gate);
}

export function suiteCards({ suite_tables: tables = [] }) {
  return tables.map(({ caption, columns, rows }, i) =>
    card(
      { id: `suite-${i}`, title: columns[0] === "benchmark" ? "Benchmarks" : "Grid" },
      table(
        columns.map((title, column) => [title, column === 0 ? "name" : "num"]),
        rows.map(([name, ...cells]) => [longName(name), ...cells]),
      ),
      note(caption),
    ),
  );
}
