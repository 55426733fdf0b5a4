// Each op's rate against its arithmetic intensity, under the roofs that were measured for it.
import { caption, chart, linear, rule } from "../chart.js";
import { el, svg } from "../dom.js";
import { number, percent } from "../format.js";
import { withTooltip } from "../tooltip.js";

const MOST_ROOFLINE_OPS = 8;

// Whole powers of ten around the values, and a scale onto [from, to].
function decades(values, from, to) {
  const low = Math.floor(Math.log10(Math.min(...values)) - 0.1);
  const high = Math.ceil(Math.log10(Math.max(...values)) + 0.1);
  const scale = linear(low, high, from, to);
  const marks = Array.from({ length: high - low + 1 }, (_, i) => 10 ** (low + i));
  return { marks, at: (value) => scale(Math.log10(value)) };
}

export function rooflineChart(collected) {
  const ops = collected.ops.filter((op) => op.hpc?.flops_per_byte > 0).slice(0, MOST_ROOFLINE_OPS);
  if (ops.length === 0) return null;
  const ridge = ({ hpc }) => (hpc.peak_gflops * 1e9) / hpc.peak_bytes_per_second;
  return chart({ height: 280, label: "Roofline", bottom: 40 }, (box) => {
    const x = decades(
      ops.flatMap((op) => [op.hpc.flops_per_byte, ridge(op)]),
      box.left,
      box.right,
    );
    const y = decades(
      ops.flatMap(({ hpc }) => [hpc.gflops, hpc.peak_gflops]),
      box.bottom,
      box.top,
    );
    const roof = (op) => {
      const top = op.hpc.peak_gflops;
      const first = Math.max(x.marks[0], (ridge(op) * y.marks[0]) / top);
      const start = `${x.at(first)},${y.at((top * first) / ridge(op))}`;
      const d = `M${start}L${x.at(ridge(op))},${y.at(top)}H${box.right}`;
      return svg("path", { d, class: "roof" });
    };
    const taken = [];
    const label = ({ name, hpc }) => {
      const left = x.at(hpc.flops_per_byte) + 10;
      let line = y.at(hpc.gflops) + 4;
      while (taken.some(([u, v]) => Math.abs(u - left) < 130 && Math.abs(v - line) < 13)) line += 4;
      taken.push([left, line]);
      return caption(left, line, name.slice(0, 24), "start", "mark");
    };
    const peak = Math.max(...ops.map(({ hpc }) => hpc.peak_gflops));
    const point = ({ name, hpc }) => {
      const [cx, cy] = [x.at(hpc.flops_per_byte), y.at(hpc.gflops)];
      const tip = `${number(hpc.gflops)} GFLOP/s, ${percent(hpc.share_of_roof)} of the ${hpc.bound} roof`;
      const listeners = withTooltip(() => [el("strong", name), el("div", tip)]);
      return svg("circle", { cx, cy, r: 5, class: "dot", ...listeners });
    };
    return [
      y.marks.map((value) => [
        rule(box.left, y.at(value), box.right, y.at(value), "grid"),
        caption(box.left - 8, y.at(value) + 4, number(value), "end"),
      ]),
      x.marks.map((value) => caption(x.at(value), box.bottom + 16, number(value))),
      caption(box.left - 8, box.top - 12, "GFLOP/s", "end"),
      caption((box.left + box.right) / 2, box.bottom + 34, "operations a byte"),
      ops.map(roof),
      caption(
        box.right,
        y.at(peak) - 6,
        `peak ${number(peak)} GFLOP/s; slopes are bandwidths`,
        "end",
      ),
      ops.map(label),
      ops.map(point),
    ];
  });
}
