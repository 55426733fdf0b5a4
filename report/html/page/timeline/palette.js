import { ROWS } from "../rows.js";

const SURFACES = ["surface", "sunken", "line", "text", "muted", "accent", "group", "step", "path"];

function hatching(context, stripe, ground) {
  const tile = new OffscreenCanvas(6, 6).getContext("2d");
  tile.fillStyle = ground;
  tile.fillRect(0, 0, 6, 6);
  tile.strokeStyle = stripe;
  tile.lineWidth = 1.5;
  tile.stroke(new Path2D("M-1 7L7-1M-1 1L1-1M5 7L7 5"));
  return context.createPattern(tile.canvas, "repeat");
}

function inkOn(hex) {
  const [red, green, blue] = [1, 3, 5].map((at) => Number.parseInt(hex.slice(at, at + 2), 16));
  return 0.3 * red + 0.59 * green + 0.11 * blue > 120 ? "#11141a" : "#ffffff";
}

/** The style sheet's colours in the current theme, for the canvas: a fill and an ink by type. */
export function readPalette(context, types) {
  const style = getComputedStyle(context.canvas);
  const names = [...SURFACES, ...Object.keys(ROWS)];
  const color = Object.fromEntries(names.map((n) => [n, style.getPropertyValue(`--${n}`).trim()]));
  const gap = hatching(context, color.group, color.surface);
  const paints = types.map(({ row, kind }) => {
    const fill = color[kind === "step" ? "step" : row];
    return row === "unattributed" ? { fill: gap, ink: color.text } : { fill, ink: inkOn(fill) };
  });
  return { ...color, paints, font: `11px ${style.fontFamily}` };
}
