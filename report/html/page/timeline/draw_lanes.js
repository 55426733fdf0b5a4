// Draws the part of a lane that is in view, in time that grows with its pixels, not its slices.
import { firstAbove, sliceName } from "./slices.js";

const SLICE_HEIGHT = 18;
const LEDGER_PROBES = 6;
const LETTER_WIDTH = 6.2;

function drawSlice(frame, lane, index, top) {
  const { context, x, width, palette, model, search } = frame;
  const left = Math.max(x(lane.start[index]), -2);
  const length = Math.min(x(lane.end[index]), width + 2) - left;
  const { fill, ink } = palette.paints[lane.type[index]];
  context.globalAlpha = search && !search.types[lane.type[index]] ? 0.25 : 1;
  context.fillStyle = fill;
  context.fillRect(left, top + 1, length > 4 ? length - 1 : length, SLICE_HEIGHT);
  const letters = Math.floor((length - 8) / LETTER_WIDTH);
  if (letters < 3) return;
  const name = sliceName(model, lane, index);
  const text = name.length > letters ? `${name.slice(0, letters - 1)}…` : name;
  context.fillStyle = ink;
  context.fillText(text, Math.max(left, 0) + 4, top + 14, length - 6);
}

// Samples the ledger at a few instants within the pixel and stacks their rows, so that each row's
// area matches its time.
function drawLedgerPixel({ context, time, palette, search }, lane, pixel, top) {
  const types = [];
  for (let probe = 0.5; probe < LEDGER_PROBES; probe++) {
    const instant = time(pixel + probe / LEDGER_PROBES);
    const index = firstAbove(lane.end, instant);
    if (lane.start[index] <= instant) types.push(lane.type[index]);
  }
  const height = SLICE_HEIGHT / LEDGER_PROBES;
  context.globalAlpha = search ? 0.25 : 1;
  types.sort((a, b) => a - b);
  types.forEach((type, i) => {
    context.fillStyle = palette.paints[type].fill;
    context.fillRect(pixel, top + 1 + SLICE_HEIGHT - (i + 1) * height, 1, height);
  });
}

// The slices from `first` up to `last` share a pixel. The pixel shows one that matches the search,
// or else the one at its middle. It is paler if no slice covers its middle.
function drawPixel({ context, time, palette, search }, lane, first, last, pixel, top) {
  const middle = Math.min(firstAbove(lane.end, time(pixel + 0.5), first), last - 1);
  const match = search && lane.type.subarray(first, last).find((type) => search.types[type]);
  const covered = lane.start[middle] <= time(pixel + 0.5) && time(pixel + 0.5) < lane.end[middle];
  context.globalAlpha = search ? (match === undefined ? 0.2 : 1) : covered ? 1 : 0.55;
  context.fillStyle = palette.paints[match ?? lane.type[middle]].fill;
  context.fillRect(pixel, top + 1, 1, SLICE_HEIGHT);
}

/** Adds to the frame's counts of events in view and thinned out, and of shapes drawn. */
export function drawLane(frame, lane, top) {
  const { start, end } = lane;
  const { from, to, x, time, tally } = frame;
  const pixelNs = time(1) - time(0);
  const events = Number(lane.holds === "events" || lane.holds === "off_cpu");
  let index = firstAbove(end, from - 0.5);
  while (index < start.length && start[index] <= to) {
    let next = index + 1;
    if (end[index] - start[index] >= pixelNs) {
      drawSlice(frame, lane, index, top);
    } else {
      const pixel = Math.floor(x(start[index]));
      next = Math.max(firstAbove(start, time(pixel + 1), index), next);
      if (end[next - 1] - start[next - 1] >= pixelNs) next -= 1;
      if (lane.holds === "ledger") drawLedgerPixel(frame, lane, pixel, top);
      else drawPixel(frame, lane, index, next, pixel, top);
      tally.thinned += events * (next - index - 1);
    }
    tally.inView += events * (next - index);
    tally.drawn += 1;
    index = next;
  }
  frame.context.globalAlpha = 1;
}

export function drawCounter({ context, width, time, palette }, track, top) {
  const { time: times, values } = track.counter;
  track.peak ??= values.reduce((peak, value) => Math.max(peak, value), 0) || 1;
  const base = top + track.height - 3;
  context.fillStyle = palette.group;
  context.beginPath();
  for (let pixel = 0; pixel < width; pixel++) {
    const value = values[firstAbove(times, time(pixel + 0.5)) - 1];
    if (value > 0) context.rect(pixel, base, 1, (-value / track.peak) * (track.height - 6));
  }
  context.fill();
}
