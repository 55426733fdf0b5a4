// What is shown below the timeline for a selected slice or range.
import { el, facts, figure, longName, note, table } from "../dom.js";
import { bytes, count, duration, instant, percent, plural } from "../format.js";
import { meter, ROWS, rowLabel } from "../rows.js";
import { sliceName, sliceNear, sliceSpan, sumRange } from "./slices.js";

const MOST_SUMS = 10;
const MOST_LINKS = 6;

function sumTable(title, sums, lengthNs, name) {
  if (sums.length === 0) return null;
  const share = (sum) => sum.ns / lengthNs;
  return table(
    [
      [title, "name"],
      ["Count", "num"],
      ["Time", "num"],
      ["Share", "num"],
      ["", "bar"],
    ],
    sums.map((sum) => [
      name(sum),
      figure(sum.calls, count),
      figure(sum.ns, duration),
      figure(share(sum), percent),
      meter(sum.row, share(sum)),
    ]),
  );
}

function rangeSums({ model, data }, [from, to], ledgerLanes) {
  const events = model.lanes.filter((lane) => lane.holds !== "steps" && lane.holds !== "ledger");
  const sums = sumRange(model, events, from, to);
  const whole = data.windows.some(([start, end]) => start <= from && to <= end);
  return [
    el(
      "div.halves",
      sumTable("Ledger row", sumRange(model, ledgerLanes, from, to), to - from, (sum) =>
        rowLabel(sum.row),
      ),
      sumTable("Event, including nested events", sums.slice(0, MOST_SUMS), to - from, (sum) =>
        longName(sum.name),
      ),
    ),
    note(
      sums.length > MOST_SUMS && `The longest ${MOST_SUMS} of ${plural(sums.length, "name")}. `,
      !whole && el("b.warning", "Part of this range is left out of the page, and of these sums."),
    ),
  ];
}

function spanFacts([start, end]) {
  return [
    ["duration", figure(end - start, duration)],
    ["start", figure(start, instant)],
  ];
}

export function rangePanel(view) {
  const ledgers = view.model.lanes.filter((lane) => lane.holds === "ledger");
  return [
    el("h3", "Selected range"),
    facts(spanFacts(view.range), "inline"),
    rangeSums(view, view.range, ledgers),
  ];
}

function linkFact(view, { arrow, leaves }) {
  const { arrows, lanes } = view.model;
  const lane = lanes[(leaves ? arrows.toLane : arrows.fromLane)[arrow]];
  const other = sliceNear(lane, arrows.from[arrow] + (leaves ? arrows.length[arrow] : 0));
  const name = sliceName(view.model, lane, other.index);
  const follow = () => {
    view.select(other, { follow: true });
    view.canvas.focus({ preventScroll: true });
  };
  return [leaves ? "leads to" : "comes from", longName(name, follow)];
}

export function slicePanel(view) {
  const { model, selection, links } = view;
  const { lane, index } = selection;
  const { row, kind } = model.types[lane.type[index]];
  const size = kind !== "step" && lane.value?.[index];
  const ledgers = model.lanes.filter((l) => l.holds === "ledger" && l.track === lane.track);
  return [
    el("h3", sliceName(model, lane, index)),
    facts(
      [
        ...spanFacts(sliceSpan(selection)),
        kind !== "step" && ["row", rowLabel(row)],
        kind === "ledger" ? ["meaning", ROWS[row]] : ["track", view.data.tracks[lane.track].name],
        size > 0 && [kind, figure(size, bytes)],
        ...links.slice(0, MOST_LINKS).map((link) => linkFact(view, link)),
        links.length > MOST_LINKS && ["and", `${count(links.length - MOST_LINKS)} more`],
      ],
      "inline",
    ),
    kind === "step" && rangeSums(view, sliceSpan(selection), ledgers),
  ];
}
