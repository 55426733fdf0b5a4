// Each arm's ratio to another with its interval, and the rows and ops that account for it.
import { caption, chart, linear, rule } from "../chart.js";
import { card, el, figure, longName, note, svg, table } from "../dom.js";
import { duration, number, ticks } from "../format.js";
import { rowLabel } from "../rows.js";

const MOST_CHANGES = 8;

function ratio(value) {
  return value.toFixed(3);
}

// Every comparison has the same scale, which includes 1.
function ratioChart(comparison, [low, high]) {
  const label = `Ratio ${ratio(comparison.ratio)}`;
  return chart({ height: 76, label, left: 24, right: 24, top: 20 }, (box) => {
    const x = linear(low, high, box.left, box.right);
    const y = (box.top + box.bottom) / 2;
    const { values } = ticks(low, high, (box.right - box.left) / 70);
    const [from, to] = (comparison.ratio_ci ?? [comparison.ratio, comparison.ratio]).map(x);
    return [
      values.map((value) => [
        rule(x(value), box.top, x(value), box.bottom, "grid"),
        caption(x(value), box.bottom + 16, `${number(value)}×`),
      ]),
      rule(x(1), box.top - 14, x(1), box.bottom, "cut"),
      caption(x(1) - 6, box.top - 6, "← faster", "end"),
      caption(x(1) + 6, box.top - 6, "slower →", "start"),
      svg("path", { class: "whisker", d: `M${from} ${y - 6}v12m0-6H${to}m0-6v12` }),
      svg("circle", { class: "dot", cx: x(comparison.ratio), cy: y, r: 5 }),
    ];
  });
}

// Many benchmarks: a row for each pair, and for each that one side lacks.
function pairsCard(pairs) {
  const row = (pair) => [
    longName(pair.name),
    pair.before,
    pair.after,
    pair.statistic,
    pair.ratio,
    pair.interval,
    [el(pair.alarming ? "b.warning" : "span", pair.verdict), pair.reason && `; ${pair.reason}`],
  ];
  const figures = ["Old", "New", "By", "Ratio", "Interval"].map((title) => [title, "num"]);
  return card(
    { id: "verdict", title: "Benchmarks, paired by name" },
    table([["Benchmark", "name"], ...figures, ["Verdict", "wide"]], pairs.rows.map(row)),
    note(pairs.caption),
  );
}

export function verdictCard({ result: { comparisons }, verdicts, arms, pairs, pace }) {
  if (pairs) return pairsCard(pairs);
  if (comparisons.length === 0) return null;
  const ends = [1, ...comparisons.flatMap((each) => [each.ratio, ...(each.ratio_ci ?? [])])];
  const [low, high] = [Math.min(...ends), Math.max(...ends)];
  const margin = Math.max((high - low) * 0.15, 0.01);
  const item = (comparison, i) => {
    const value = (key, exact = comparison[key]) => figure(exact, ratio, `comparisons.${i}.${key}`);
    const end = (side) => value(`ratio_ci.${side}`, comparison.ratio_ci[side]);
    const name = (side) => el("b", arms[comparison[side]].result.name);
    const [verdict, ...rest] = verdicts[i].device;
    const device =
      verdict && el("p.interval", "Device time: ", el("b", verdict), ["", ...rest].join(" · "));
    if (comparison.ratio === null) {
      return el(
        "li.verdict",
        el("p.interval", name("second"), " against ", name("first")),
        el("p.notice.alarm", `No verdict: ${comparison.obstacle || "there are no times"}`),
        device,
      );
    }
    return el(
      "li.halves.verdict",
      el(
        "div",
        el("p.interval", name("second"), " against ", name("first")),
        el("p.headline", value("ratio"), "×", el(`span.${comparison.verdict}`, verdicts[i].text)),
        el(
          "p.interval",
          comparison.ratio_ci
            ? [`${number(comparison.confidence * 100)}% interval `, el("b", end(0), " to ", end(1))]
            : comparison.obstacle || "too few values for an interval",
          " · ratio of means ",
          el("b", value("mean_ratio")),
        ),
        device,
      ),
      el("div", ratioChart(comparison, [Math.max(low - margin, 0), high + margin])),
    );
  };
  return card(
    { id: "verdict", title: `Ratio of step times ${pace}`.trim(), aside: verdicts[0].design },
    el("ol", comparisons.map(item)),
  );
}

function changesTable(title, changes, key, label) {
  if (changes.length === 0) return null;
  const signed = (ns) => (ns > 0 ? "+" : "") + duration(ns);
  return table(
    [
      [title, "name"],
      ["Before", "num"],
      ["After", "num"],
      ["Change", "num"],
    ],
    changes
      .slice(0, MOST_CHANGES)
      .map(({ name, before_ns: before, after_ns: after }, i) => [
        label(name),
        figure(before, duration, `${key}.${i}.before_ns`),
        figure(after, duration, `${key}.${i}.after_ns`),
        el("b", figure(after - before, signed)),
      ]),
  );
}

export function changesCards({ result, arms, pairs }) {
  return result.comparisons.map((comparison, i) => {
    const { first, second, rows, ops, verdict } = comparison;
    if (rows.length + ops.length === 0) return null;
    if (pairs && verdict !== "slower" && verdict !== "faster") return null;
    const aside = `${arms[first].result.name} → ${arms[second].result.name}`;
    return card(
      { id: `changes-${i}`, title: "What accounts for the difference", aside },
      el(
        "div.halves",
        Object.entries({ layers: "Layer", lines: "Line", stages: "Input stage" }).map(
          ([key, title]) =>
            changesTable(title, comparison[key], `comparisons.${i}.${key}`, longName),
        ),
        changesTable("Ledger row", rows, `comparisons.${i}.rows`, rowLabel),
        changesTable("Op", ops, `comparisons.${i}.ops`, longName),
      ),
      note("Mean time per step, the largest change first."),
    );
  });
}
