// The timeline's pointer and keyboard controls. Every action is available with both.
import { el } from "../dom.js";
import { duration, number } from "../format.js";
import { hideTooltip, showTooltip } from "../tooltip.js";
import { firstAbove, sliceName, sliceNear, sliceSpan } from "./slices.js";

const ZOOM_PER_KEY = 1.4;
const PAN_PER_KEY = 0.15;
const DRAG_PIXELS = 4;

export const KEY_HELP = [
  ["W S", "zoom"],
  ["A D", "pan"],
  ["drag", "sum a range"],
  ["M", "measure"],
  ["F", "fit"],
  ["0", "all"],
  ["← ↑ ↓ →", "select"],
  ["⇧ ← →", "extend"],
  ["[ ]", "steps"],
  ["/", "search"],
];

function hoverText(view, x, y) {
  const slice = view.sliceAt(x, y);
  if (slice) {
    const [start, end] = sliceSpan(slice);
    return [el("b", duration(end - start)), " ", sliceName(view.model, slice.lane, slice.index)];
  }
  const counter = view.trackAt(y)?.counter;
  const value = counter?.values[firstAbove(counter.time, view.timeAt(x)) - 1];
  return typeof value === "number" && [el("b", number(value)), " ", counter.name];
}

function listenToPointer(view) {
  const { canvas } = view;
  let press = null;
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    press = { x: event.offsetX, time: view.timeAt(event.offsetX), dragged: false };
  });
  canvas.addEventListener("pointermove", (event) => {
    const { offsetX: x, offsetY: y } = event;
    view.pointer = x;
    if (press && !press.dragged && Math.abs(x - press.x) > DRAG_PIXELS) {
      press.dragged = true;
      view.select(null);
    }
    if (press?.dragged) view.selectRange(press.time, view.timeAt(x));
    const text = press?.dragged ? duration(view.range[1] - view.range[0]) : hoverText(view, x, y);
    if (text) showTooltip(event.clientX, event.clientY, text);
    else hideTooltip();
  });
  canvas.addEventListener("pointerup", (event) => {
    if (press?.dragged) view.sumRange();
    else if (press) view.select(view.sliceAt(event.offsetX, event.offsetY));
    press = null;
  });
  canvas.addEventListener("pointerleave", () => {
    view.pointer = null;
    press = null;
    hideTooltip();
  });
  canvas.addEventListener("dblclick", () => view.span() && view.frame(view.span()));
}

function listenToWheel(view) {
  // A reader who scrolls down the page is not trapped when the timeline passes under the pointer.
  let scrolledAt = -Infinity;
  const wheel = (event) => {
    if (event.target !== view.canvas || event.timeStamp - scrolledAt < 200) {
      scrolledAt = event.timeStamp;
      return;
    }
    event.preventDefault();
    hideTooltip();
    const pixels = event.deltaMode === 0 ? 1 : 30;
    const [across, down] = [event.deltaX * pixels, event.deltaY * pixels];
    if (event.shiftKey || Math.abs(across) > Math.abs(down))
      view.pan((across || down) / view.width);
    else view.zoom(Math.exp(down / 400), view.timeAt(event.offsetX));
  };
  view.canvas.addEventListener("wheel", wheel, { passive: false });
  const elsewhere = (event) => event.target === view.canvas || wheel(event);
  addEventListener("wheel", elsewhere, { passive: true });
}

function anchorTime(view) {
  const [start, end] = view.span() ?? [view.from, view.to];
  return Math.min(Math.max((start + end) / 2, view.from), view.to);
}

function moveAcross(view, by, extend) {
  const { selection } = view;
  if (!selection) return moveDown(view, 0);
  const index = selection.index + by;
  if (!(index in selection.lane.start)) return;
  const before = view.span();
  view.select({ lane: selection.lane, index }, { follow: true });
  if (!extend) return;
  const [start, end] = view.span();
  view.selectRange(Math.min(before[0], start), Math.max(before[1], end));
  view.sumRange();
}

function moveDown(view, by) {
  const lanes = view.tracks.flatMap((track) => track.lanes ?? []).filter((lane) => lane.shown);
  const lane = lanes[view.selection ? lanes.indexOf(view.selection.lane) + by : 0];
  if (lane) view.select(sliceNear(lane, anchorTime(view)), { follow: true });
}

function moveByStep(view, by) {
  const lane = view.model.lanes.find((candidate) => candidate.holds === "steps");
  if (!lane) return;
  const index = sliceNear(lane, anchorTime(view)).index + by;
  if (!(index in lane.start)) return;
  view.select({ lane, index });
  view.frame(view.span());
}

function keyActions(view, searchBox) {
  const zoom = (factor) => () =>
    view.zoom(
      factor,
      typeof view.pointer === "number" ? view.timeAt(view.pointer) : anchorTime(view),
    );
  return {
    w: zoom(1 / ZOOM_PER_KEY),
    s: zoom(ZOOM_PER_KEY),
    a: () => view.pan(-PAN_PER_KEY),
    d: () => view.pan(PAN_PER_KEY),
    m: () => view.toggleMeasure(),
    f: () => view.span() && view.frame(view.span()),
    0: () => view.show(0, view.data.length_ns),
    "[": () => moveByStep(view, -1),
    "]": () => moveByStep(view, 1),
    "/": () => searchBox.select(),
    escape: () => {
      view.measure = null;
      view.select(null);
    },
    arrowleft: (event) => moveAcross(view, -1, event.shiftKey),
    arrowright: (event) => moveAcross(view, 1, event.shiftKey),
    arrowup: () => moveDown(view, -1),
    arrowdown: () => moveDown(view, 1),
  };
}

/** Keys act while the pointer or the focus is in `section`; the arrows need the canvas's focus. */
export function listenToInput(view, section, searchBox) {
  listenToPointer(view);
  listenToWheel(view);
  const actions = keyActions(view, searchBox);
  const keydown = (event) => {
    const key = event.key.toLowerCase();
    const meant = key.startsWith("arrow")
      ? event.target === view.canvas
      : section.matches(":hover, :focus-within") && event.target.tagName !== "INPUT";
    if (!meant || event.ctrlKey || event.metaKey || !Object.hasOwn(actions, key)) return;
    event.preventDefault();
    hideTooltip();
    actions[key](event);
  };
  addEventListener("keydown", keydown);
  view.scroller.addEventListener("scroll", () => view.redraw());
}
