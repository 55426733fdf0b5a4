import { caption, chart, linear, rule } from "../chart.js";
import { card, el, facts, figure, note, svg, table } from "../dom.js";
import { count, duration, instant, plural, ticks } from "../format.js";
import { withTooltip } from "../tooltip.js";

function histogramChart({ histogram, percentiles }) {
  const { low_ns: low, high_ns: high, counts } = histogram;
  const edge = (i) => low + ((high - low) * i) / counts.length;
  return chart({ height: 200, label: "Histogram of step times", left: 24, right: 24 }, (box) => {
    const x = linear(low, high, box.left, box.right);
    const y = linear(0, Math.max(...counts), box.bottom, box.top + 6);
    const bars = counts.map((n, i) => {
      const height = n === 0 ? 0 : Math.max(box.bottom - y(n), 2);
      return svg("rect", {
        class: "bin",
        x: x(edge(i)) + 0.5,
        y: box.bottom - height,
        width: Math.max(x(edge(1)) - box.left - 1, 1),
        height,
        rx: 1.5,
        ...withTooltip(
          () => `${plural(n, "sample")}, ${duration(edge(i))} to ${duration(edge(i + 1))}`,
        ),
      });
    });
    let free = 0;
    const marks = percentiles.map(({ percent, value_ns: value }) => {
      if (value === null || value < low || value > high || x(value) < free) return null;
      free = x(value) + 34;
      return [
        rule(x(value), box.top - 2, x(value), box.bottom, "cut"),
        caption(x(value), box.top - 8, `p${percent}`, "middle", "mark"),
      ];
    });
    const { step, values } = ticks(low, high, (box.right - box.left) / 90);
    return [
      bars,
      marks,
      rule(box.left, box.bottom, box.right, box.bottom, "grid"),
      values.map((value) => caption(x(value), box.bottom + 16, instant(value, step))),
    ];
  });
}

function percentileTable(percentiles) {
  const row = ({ percent, value_ns: value, bounds_ns: bounds, samples_needed: needed }, i) => [
    `p${percent}`,
    figure(value, duration, `stats.percentiles.${i}.value_ns`),
    value === null
      ? el("span.faint", `needs ${count(needed)} samples`)
      : bounds && `${duration(bounds[0])} to ${duration(bounds[1])}`,
  ];
  return table(
    [["Percentile"], ["Time", "num"], ["One-sided 95% bounds", "num"]],
    percentiles.map(row),
  );
}

export function distributionCard({ result: { stats } }) {
  if (stats.n < 2) return null;
  const { low_ns: low, high_ns: high, below, above } = stats.histogram;
  const outliers = stats.outliers.low + stats.outliers.high;
  const stat = (name, key) => [name, figure(stats[key], duration, `stats.${key}`)];
  return card(
    { id: "distribution", title: "Distribution", label: "Distribution" },
    el(
      "div.split",
      el(
        "div",
        high > low ? histogramChart(stats) : note(`The bulk of the samples took ${duration(low)}.`),
        note(
          below > 0 && `${plural(below, "sample")} below this range. `,
          above > 0 && `${plural(above, "sample")} above this range. `,
          outliers > 0 && `${plural(outliers, "outlier")}, kept in every statistic.`,
        ),
      ),
      el(
        "div",
        stats.percentiles.length > 0
          ? percentileTable(stats.percentiles)
          : note("No percentiles: each sample is the mean of a batch, which hides the tail."),
        facts([stat("min", "min_ns"), stat("max", "max_ns"), stat("sd", "stddev_ns")], "tiles"),
      ),
    ),
  );
}
