// What `bench latency` adds: the percentile curve, the tail's causes and a sweep's frontier.
import { caption, chart, linear, rule, timeAxis } from "../chart.js";
import { card, chip, el, facts, figure, longName, note, svg, table } from "../dom.js";
import { count, duration, number, percent, ticks } from "../format.js";
import { withTooltip } from "../tooltip.js";

const LATENCY_PARTS = ["queueing", "service", "lateness"];

function polyline(points) {
  return svg("polyline", { class: "curve", points: points.join(" ") });
}

// A limit far above the data would flatten it, and is left off the chart.
function limitedAxis(box, highestNs, slo) {
  const limit = slo && slo.limit_ns < highestNs * 4 ? slo.limit_ns : 0;
  const { y, marks } = timeAxis(box, Math.max(highestNs, limit) * 1.08);
  const line = limit > 0 && [
    rule(box.left, y(limit), box.right, y(limit), "limit"),
    caption(
      box.left + 6,
      y(limit) - 5,
      `SLO: p${slo.percent} within ${duration(limit)}`,
      "start",
      "mark",
    ),
  ];
  return { y, marks: [marks, line] };
}

function percentileCurve(curve, { stats, latency }) {
  const known = stats.percentiles.filter((point) => point.value_ns !== null);
  const points = [...curve, ...known.map((point) => [point.percent, point.value_ns])];
  points.sort((a, b) => a[0] - b[0]);
  const nines = (below) => -Math.log10(1 - below / 100);
  const highest = Math.max(points.at(-1)[1], ...known.map((point) => point.bounds_ns?.[1] ?? 0));
  return chart({ height: 250, label: "Latency by percentile", right: 24 }, (box) => {
    const scale = linear(nines(50), nines(points.at(-1)[0]), box.left + 12, box.right);
    const x = (below) => scale(nines(below));
    const { y, marks } = limitedAxis(box, highest, latency.slo);
    const dots = known.map(({ percent: below, value_ns: value, bounds_ns: bounds }) => [
      bounds && rule(x(below), y(bounds[0]), x(below), y(bounds[1]), "bounds"),
      svg("circle", {
        class: "dot",
        cx: x(below),
        cy: y(value),
        r: 4.5,
        ...withTooltip(() => `p${below}: ${duration(value)}`),
      }),
      caption(x(below), box.bottom + 16, `p${below}`),
    ]);
    return [marks, polyline(points.map(([below, ns]) => [x(below), y(ns)])), dots];
  });
}

function latencyTable({ stats, latency }) {
  const parts = LATENCY_PARTS.filter((part) => latency[part]?.n > 0);
  const time = (summary, key, i) =>
    figure(summary.percentiles[i].value_ns, duration, `${key}.percentiles.${i}.value_ns`);
  return table(
    [["Percentile"], ...["latency", ...parts].map((part) => [part, "num"])],
    stats.percentiles.map((point, i) => [
      `p${point.percent}`,
      el("b", time(stats, "stats", i)),
      ...parts.map((part) => time(latency[part], `latency.${part}`, i)),
    ]),
  );
}

function scenarioFacts({ latency, complete }) {
  const rate = (name, value, key) =>
    value !== null && [name, figure(value, number, `latency.${key}`)];
  const { slo, token_slos: tokenSlos } = latency;
  const slos = slo ? [slo, ...tokenSlos] : tokenSlos;
  return facts(
    [
      rate("offered/s", latency.rate, "rate"),
      rate("served/s", latency.queries_per_second, "queries_per_second"),
      latency.utilisation !== null && [
        "load",
        figure(latency.utilisation, percent, "latency.utilisation"),
      ],
      latency.unserved > 0 && ["unserved", el("b.warning", count(latency.unserved))],
      ...slos.map(({ metric, percent: rank, limit_ns: limit, met }) => [
        `${metric === "latency" ? "" : `${metric} `}p${rank} ≤ ${duration(limit)}`,
        met ? "met" : el("b.warning", complete ? "missed" : "not judged"),
      ]),
      slos.length > 0 &&
        rate("highest rate", slos[0].highest_rate, `${slo ? "slo" : "token_slos.0"}.highest_rate`),
    ],
    "tiles",
  );
}

function frontierChart({ sweep, slo }, unit) {
  const height = (point) => point.tail_ns ?? point.median_ns;
  const most = Math.max(...sweep.map((point) => point.throughput)) * 1.08;
  return chart({ height: 260, label: "Latency against throughput", bottom: 42 }, (box) => {
    const x = linear(0, most, box.left, box.right);
    const { y, marks } = limitedAxis(box, Math.max(...sweep.map(height)), slo);
    const at = (point) => [x(point.throughput), y(height(point))];
    const frontier = sweep.filter((point) => point.on_frontier).map(at);
    const dots = sweep.map((point) => {
      const [cx, cy] = at(point);
      const text = () =>
        `${point.name}: ${number(point.throughput)} ${unit}, ${duration(height(point))}`;
      const kind = point.on_frontier ? "dot" : "dot beaten";
      return [
        svg("circle", { class: kind, cx, cy, r: point.best ? 7 : 5, ...withTooltip(text) }),
        point.best &&
          caption(cx - 8, cy - 10, `best: ${point.name}`, cx > 240 ? "end" : "start", "mark"),
      ];
    });
    const { values } = ticks(0, most, (box.right - box.left) / 100);
    return [
      marks,
      values.map((value) => caption(x(value), box.bottom + 16, number(value))),
      caption((box.left + box.right) / 2, box.bottom + 34, unit),
      polyline(frontier.sort((a, b) => a[0] - b[0])),
      dots,
    ];
  });
}

function frontierCard({ latency, throughput }) {
  if (latency.sweep.length === 0) return null;
  const unit = `${throughput?.unit ?? "queries"}/s`;
  const tail = `p${latency.slo?.percent ?? 99}`;
  const rows = latency.sweep.map((point, i) => [
    [
      point.name,
      point.best && chip("best"),
      point.on_frontier && chip("frontier"),
      point.meets_slo === false && chip("misses"),
    ],
    figure(point.throughput, number, `latency.sweep.${i}.throughput`),
    figure(point.median_ns, duration, `latency.sweep.${i}.median_ns`),
    figure(point.tail_ns, duration, `latency.sweep.${i}.tail_ns`),
  ]);
  return card(
    { id: "frontier", title: `Frontier: ${tail} against throughput`, label: "Frontier" },
    el(
      "div.halves",
      el("div", frontierChart(latency, unit)),
      table([["Setting"], [unit, "num"], ["Median", "num"], [tail, "num"]], rows),
    ),
    note(
      "A hollow point has both less throughput and more latency than another. ",
      "The rest of this page describes the best setting. ",
      latency.sweep.some((point) => point.tail_ns === null) &&
        `A setting with too few queries for ${tail} is drawn at its median.`,
    ),
  );
}

function tailTable(tail, key, title) {
  if (!tail) return null;
  const value = (path, exact, format = duration) => figure(exact, format, `latency.${key}.${path}`);
  const causes = tail.causes.map(({ kind, name, typical, slow }, i) => {
    const format = kind === "page_faults" ? number : duration;
    return [
      longName(name),
      value(`causes.${i}.typical`, typical, format),
      value(`causes.${i}.slow`, slow, format),
    ];
  });
  return table(
    [
      [title, "name"],
      ["Typical", "num"],
      [`Slowest ${count(tail.queries)}`, "num"],
    ],
    [
      [
        el("b", "whole query"),
        value("typical_ns", tail.typical_ns),
        value("slow_ns", tail.slow_ns),
      ],
      ...causes,
    ],
  );
}

export function latencyCards({ result, curve }) {
  const { latency } = result;
  if (!latency || result.stats.n === 0) return null;
  const workers = latency.concurrency > 1 ? `, ${latency.concurrency} workers` : "";
  return [
    card(
      {
        id: "latency",
        title: "Latency by percentile",
        label: "Latency",
        aside: `${latency.scenario} scenario${workers}`,
      },
      el(
        "div.split",
        el(
          "div",
          curve.length > 1 && percentileCurve(curve, result),
          note(
            "The curve ends at the highest percentile that has enough samples. Bands are 95% bounds.",
          ),
        ),
        el("div", latencyTable(result), scenarioFacts(result)),
      ),
    ),
    frontierCard(result),
    (latency.tail || latency.traced_tail) &&
      card(
        { id: "tail", title: "Why the tail is slow" },
        el(
          "div.halves",
          tailTable(latency.tail, "tail", "Per query"),
          tailTable(latency.traced_tail, "traced_tail", "In the traced pass"),
        ),
      ),
  ];
}
