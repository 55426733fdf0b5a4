// Each step as a bar, stacked by ledger row. A click or Enter opens it in the timeline.
import { caption, chart, hatchPattern, rule, timeAxis } from "../chart.js";
import { card, el, facts, note, svg } from "../dom.js";
import { count, duration, ticks } from "../format.js";
import { legend, ROWS, rowLabel } from "../rows.js";
import { hideTooltip, showTooltip } from "../tooltip.js";

const PHASES = {
  warmup: { band: "warm-up", noun: "Warm-up call" },
  measured: { band: "measured", noun: "Step" },
  traced: { band: "traced", noun: "Traced step" },
};

function graphColumn([phase, first, last, mean, slowest, rows, start, end]) {
  return {
    phase,
    first,
    last,
    mean,
    slowest,
    rows,
    opens: start === undefined ? null : [start, end],
  };
}

function columnName({ phase, first, last }) {
  const { noun } = PHASES[phase];
  return first === last ? `${noun} ${count(first)}` : `${noun}s ${count(first)} to ${count(last)}`;
}

function columnFacts(column) {
  const single = column.first === column.last;
  return [
    el("b", columnName(column)),
    facts([
      [single ? "wall time" : "mean", duration(column.mean)],
      !single && ["slowest", duration(column.slowest)],
      ...Object.keys(ROWS).map(
        (row, i) => column.rows[i] > 0 && [rowLabel(row), duration(column.rows[i])],
      ),
    ]),
  ];
}

// A first call or a stall may be a hundred times the rest, which it must not flatten.
function graphCeiling(columns, { stats, latency, traced_pass: pass }) {
  const tallest = Math.max(...columns.map((column) => column.slowest));
  const tail = latency ? stats.p99_ns : 0;
  const usual = Math.max(tail ?? 0, stats.median_ns ?? 0, stats.mean_ns ?? 0, pass?.median_ns ?? 0);
  return Math.min(tallest * 1.04, usual * 2.5 || Infinity) || 1;
}

function graphBars(columns, x, y, ceiling) {
  const width = x(1) - x(0);
  const gap = width > 4 ? Math.max(1, width * 0.14) : 0;
  const paths = new Map();
  const add = (row, path) => paths.set(row, (paths.get(row) ?? "") + path);
  const bar = (i, low, high) =>
    `M${x(i) + gap / 2} ${y(Math.min(low, ceiling))}h${width - gap}` +
    `V${y(Math.min(high, ceiling))}h${gap - width}z`;
  const names = Object.keys(ROWS);
  columns.forEach((column, i) => {
    if (column.rows.length === 0) add(column.phase, bar(i, 0, column.mean));
    let base = 0;
    column.rows.forEach((ns, row) => {
      if (ns > 0) add(names[row], bar(i, base, base + ns));
      base += ns;
    });
    if (base > 0 && base < column.mean * 0.99) add("measured", bar(i, base, column.mean));
    if (column.slowest > ceiling) add("beyond", `M${x(i + 0.5)} ${y(ceiling) - 5}l3 5h-6z`);
    else if (column.first < column.last)
      add("slowest", `M${x(i)} ${y(column.slowest)}h${width}v1.5h${-width}z`);
  });
  return [...paths].map(([row, d]) => svg("path", { d, class: "paint", "data-row": row }));
}

// A band for each phase, with its name above and its steps' numbers below.
function graphBands(columns, x, box) {
  return Object.entries(PHASES).map(([phase, { band }]) => {
    const from = columns.findIndex((column) => column.phase === phase);
    const to = columns.findLastIndex((column) => column.phase === phase) + 1;
    if (from < 0) return null;
    const width = x(to) - x(from);
    const { values } = ticks(columns[from].first, columns[to - 1].last, width / 90);
    const numbers = values.filter(Number.isInteger).map((value) => {
      const at = x(columns.findIndex((c) => c.phase === phase && c.last >= value) + 0.5);
      const crowded = to < columns.length && x(to) - at < 30;
      return !crowded && caption(at, box.bottom + 16, count(value));
    });
    const shade = { x: x(from), y: 0, width, height: box.bottom };
    const name = caption(x(from) + 4, 13, band, "start");
    if (from === 0 && width < 56) name.setAttribute("x", x(to) - 56);
    return [svg("rect", { ...shade, class: `band ${phase}` }), name, numbers];
  });
}

function steadyCut(at, call, box) {
  const flipped = at > box.right - 150;
  return svg(
    "g",
    { class: "steady-cut" },
    rule(at, box.top, at, box.bottom, "cut"),
    caption(
      at + (flipped ? -5 : 5),
      box.top + 12,
      `steady from call ${count(call)}`,
      flipped ? "end" : "start",
      "mark",
    ),
  );
}

function graphNotes(columns, ceiling, canOpen, estimated) {
  const grouped = columns.some((column) => column.first < column.last);
  return note(
    canOpen && "Click a step, or choose it with ← → and Enter, to open it in the timeline. ",
    estimated &&
      "Rows marked ~ are estimated for the whole run, so in single steps that time is unattributed. ",
    grouped && "Where a bar is several steps, it is their mean, and the dash marks the slowest. ",
    columns.some((column) => column.slowest > ceiling) && "▲ marks a step beyond the scale.",
  );
}

export function stepGraphCard({ result, graph }, timeline) {
  const columns = graph.columns.map(graphColumn);
  if (columns.length === 0) return null;
  const ceiling = graphCeiling(columns, result);
  const cursor = svg("rect", { class: "cursor" });
  const spoken = el("span.unseen", { "aria-live": "polite" });
  let x = null;
  let chosen = columns.findIndex((column) => column.phase !== "warmup");

  const plot = chart({ height: 240, top: 26, label: "Step times" }, (box) => {
    const width = Math.min((box.right - box.left) / columns.length, 72);
    x = (i) => box.left + i * width;
    const { y, marks } = timeAxis(box, ceiling);
    cursor.setAttribute("y", box.top);
    cursor.setAttribute("height", box.bottom - box.top);
    return [
      hatchPattern(),
      graphBands(columns, x, box),
      marks,
      graphBars(columns, x, y, ceiling),
      graph.steady_at !== undefined &&
        steadyCut(x(graph.steady_at), result.warmup.steady_from, box),
      cursor,
    ];
  });

  const choose = (i) => {
    chosen = Math.min(Math.max(i, 0), columns.length - 1);
    cursor.setAttribute("x", x(chosen));
    cursor.setAttribute("width", Math.max(x(1) - x(0), 2));
    const { left, top } = plot.getBoundingClientRect();
    showTooltip(left + x(chosen + 1), top, columnFacts(columns[chosen]));
  };
  const leave = () => {
    cursor.setAttribute("width", 0);
    hideTooltip();
  };
  const point = (event) => {
    const i = Math.floor(
      (event.clientX - plot.getBoundingClientRect().left - x(0)) / (x(1) - x(0)),
    );
    (i in columns ? choose : leave)(i);
    return i in columns;
  };
  const open = () => timeline?.openStep(columns[chosen].opens, columnName(columns[chosen]));
  const keydown = (event) => {
    const stride = event.shiftKey ? 10 : 1;
    const moves = { ArrowLeft: -stride, ArrowRight: stride, Home: -Infinity, End: Infinity };
    if (event.key in moves) choose(chosen + moves[event.key]);
    else if (event.key === "Enter" && chosen >= 0) open();
    else return;
    event.preventDefault();
    spoken.textContent = `${columnName(columns[chosen])}: ${duration(columns[chosen].mean)}`;
  };

  const used = Object.keys(ROWS).filter((_, i) => columns.some((column) => column.rows[i] > 0));
  const bare = columns.some((column) => column.phase === "measured" && column.rows.length === 0);
  const grey = [result.latency?.queueing && "queueing", bare && used.length > 0 && "no ledger"]
    .filter(Boolean)
    .join(", or ");
  const greyKey = grey && el("span.row", el("i.paint", { "data-row": "measured" }), grey);
  return card(
    {
      id: "steps",
      title: "Step by step",
      label: "Steps",
      aside: legend(used, greyKey),
    },
    el(
      "div.pickable",
      {
        tabindex: 0,
        role: "application",
        "aria-label": "Step times. The arrow keys choose a step, and Enter opens it.",
        pointermove: point,
        pointerleave: leave,
        blur: leave,
        click: (event) => point(event) && open(),
        keydown,
      },
      plot,
      spoken,
    ),
    graphNotes(columns, ceiling, Boolean(timeline), result.estimates?.length > 0),
  );
}
