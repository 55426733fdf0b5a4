import { el, onWidth, setChildren, svg } from "./dom.js";
import { instant, ticks } from "./format.js";

/** Maps [low, high] onto [from, to]. */
export function linear(low, high, from, to) {
  return (value) => from + ((value - low) / (high - low || 1)) * (to - from);
}

/**
 * A chart that is redrawn for its width. `draw(box)` returns its SVG elements; `box` has the edges
 * of the plot inside the margins.
 */
export function chart({ height, label, left = 60, top = 22, bottom = 26, right = 12 }, draw) {
  const node = el("div.chart", { style: `height:${height}px`, role: "img", "aria-label": label });
  return onWidth(node, (width) => {
    const box = { left, top, right: width - right, bottom: height - bottom };
    setChildren(node, svg("svg", { width, height }, draw(box)));
  });
}

export function caption(x, y, text, anchor = "middle", kind = "tick") {
  return svg("text", { x, y, "text-anchor": anchor, class: kind }, text);
}

export function rule(x1, y1, x2, y2, kind) {
  return svg("line", { x1, y1, x2, y2, class: kind });
}

/** What charts.css fills `unattributed` with. */
export function hatchPattern() {
  const tile = {
    width: 4,
    height: 4,
    patternUnits: "userSpaceOnUse",
    patternTransform: "rotate(45)",
  };
  return svg("pattern", { id: "hatch", ...tile }, svg("rect", { width: 2, height: 4 }));
}

/** Grid lines with their times, from 0 to `highNs`. Returns them and the scale. */
export function timeAxis(box, highNs) {
  const y = linear(0, highNs, box.bottom, box.top);
  const { step, values } = ticks(0, highNs, 5);
  const marks = values.map((value) => [
    rule(box.left, y(value), box.right, y(value), "grid"),
    caption(box.left - 8, y(value) + 4, instant(value, step), "end"),
  ]);
  return { y, marks };
}
