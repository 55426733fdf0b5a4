import { button, card, chip, el, figure, longName, note, setChildren } from "../dom.js";
import { count, duration, percent, plural } from "../format.js";
import { meter, rowLabel } from "../rows.js";

const OPS_AT_FIRST = 12;

const OP_COLUMNS = [
  { key: "name", title: "Name", kind: "name" },
  { key: "row", title: "Row" },
  { key: "step_ns", title: "Self per step", kind: "num", format: duration, saved: true },
  { key: "share", title: "Of step", kind: "num", format: percent },
  { key: "count", title: "Calls traced", kind: "num", format: count, saved: true },
  { key: "total_ns", title: "Total traced", kind: "num", format: duration, saved: true },
];

function opRow(op, timeline) {
  return el(
    "tr",
    el("th.name", longName(op.name, timeline && (() => timeline.find(op.name)))),
    el("td", rowLabel(op.row), op.background && chip("background")),
    OP_COLUMNS.slice(2).map(({ key, format, saved }) =>
      el("td.num", figure(op[key], format, saved ? `ops.${op.place}.${key}` : null)),
    ),
    el("td.bar", meter(op.row, op.share)),
  );
}

export function opsCard(view, timeline) {
  if (view.ops.length === 0) return null;
  const { ops } = view;
  const state = { key: "step_ns", sign: -1, all: false };
  const body = el("tbody");
  const filter = el("input", {
    type: "search",
    placeholder: "Filter",
    "aria-label": "Filter ops",
    input: () => show(),
  });
  const more = button("", () => show({ all: !state.all }));
  const heads = OP_COLUMNS.map(({ key, title, kind, format }) => {
    const first = format ? -1 : 1;
    const sort = () => show({ key, sign: state.key === key ? -state.sign : first });
    return el("th", { scope: "col", class: kind }, button(title, sort, { class: "sort" }));
  });

  function show(change) {
    const { key, sign, all } = Object.assign(state, change);
    const query = filter.value.toLowerCase();
    const found = ops.filter((op) => op.name.toLowerCase().includes(query));
    found.sort((a, b) => sign * (Number(a[key] > b[key]) - Number(a[key] < b[key])));
    // A group only labels other ops' time, so it does not head the table.
    if (key === "step_ns") found.sort((a, b) => (a.row === "group") - (b.row === "group"));
    setChildren(
      body,
      (all ? found : found.slice(0, OPS_AT_FIRST)).map((op) => opRow(op, timeline)),
    );
    heads.forEach((head, i) => {
      const order = sign > 0 ? "ascending" : "descending";
      head.setAttribute("aria-sort", OP_COLUMNS[i].key === key ? order : "none");
    });
    more.hidden = found.length <= OPS_AT_FIRST;
    more.textContent = all ? "Show fewer" : `Show all ${count(found.length)}`;
  }

  show();
  return card(
    { id: "ops", title: "Ops", label: "Ops", aside: filter },
    el("div.scroll", el("table", el("thead", el("tr", heads, el("td"))), body)),
    el(
      "footer",
      note(
        `Calls and totals are over ${plural(view.ledger.steps, "step")}. `,
        "Self time is as in the ledger, and leaves out what is nested inside. ",
        "Threads and streams overlap, so only the ledger adds up to the step. ",
        view.op_count > ops.length &&
          `These are the costliest ${count(ops.length)} of ${count(view.op_count)} in result.json.`,
      ),
      more,
    ),
  );
}
