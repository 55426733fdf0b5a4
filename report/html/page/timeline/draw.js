// Paints one frame of the timeline.
import { duration, instant, ticks } from "../format.js";
import { drawCounter, drawLane } from "./draw_lanes.js";
import { sliceSpan } from "./slices.js";
import { LANE_HEIGHT, RULER_HEIGHT } from "./tracks.js";

export const MOST_ARROWS = 120;

function topOf(frame, item, track = item) {
  return item.top - (track.pinned ? 0 : frame.scroll);
}

function fillBox({ context }, color, left, top, width, height) {
  context.fillStyle = color;
  context.fillRect(left, top, width, height);
}

function drawTracks(frame, tracks) {
  const { palette, width, height, x } = frame;
  for (const track of tracks) {
    const top = topOf(frame, track);
    if (top > height || top + track.height < 0) continue;
    const heading = !track.lanes && !track.counter;
    fillBox(frame, heading ? palette.sunken : palette.surface, 0, top, width, track.height);
    for (const tick of heading ? [] : frame.ticks.values) {
      fillBox(frame, palette.sunken, Math.round(x(tick)), top, 1, track.height);
    }
    fillBox(frame, palette.line, 0, top + track.height - 1, width, 1);
    if (track.counter) drawCounter(frame, track, top);
    for (const lane of track.lanes ?? []) {
      const laneTop = topOf(frame, lane, track);
      if (lane.shown && laneTop > -LANE_HEIGHT && laneTop < height) drawLane(frame, lane, laneTop);
    }
  }
  const { context, selection } = frame;
  if (!selection || !tracks.includes(selection.lane.owner)) return;
  const [left, right] = sliceSpan(selection).map(frame.clampedX);
  context.strokeStyle = palette.text;
  context.lineWidth = 2;
  const top = topOf(frame, selection.lane, selection.lane.owner);
  context.strokeRect(left, top + 1, Math.max(right - left, 1), LANE_HEIGHT - 2);
}

function drawArrow(frame, index) {
  const { context, model, x } = frame;
  const { from, length, fromLane, toLane } = model.arrows;
  const middle = (id) => topOf(frame, model.lanes[id], model.lanes[id].owner) + LANE_HEIGHT / 2;
  const near = (time) => Math.min(Math.max(x(time), -1e4), frame.width + 1e4);
  const [x0, y0] = [near(from[index]), middle(fromLane[index])];
  const [x1, y1] = [near(from[index] + length[index]), middle(toLane[index])];
  const bend = Math.min(Math.max(Math.abs(x1 - x0) / 2, 14), 80);
  context.stroke(new Path2D(`M${x0} ${y0}C${x0 + bend} ${y0} ${x1 - bend} ${y1} ${x1 - 4} ${y1}`));
  context.fill(new Path2D(`M${x1} ${y1}l-6-3v6z`));
}

// Draws the selection's arrows, and all others with an end in view unless there are too many.
function drawArrows(frame) {
  const { context, model, from, to, palette, tally } = frame;
  const { from: starts, length } = model.arrows;
  const inView = [];
  for (let i = 0; i < starts.length && inView.length <= MOST_ARROWS; i++) {
    const end = starts[i] + length[i];
    if ((from <= starts[i] && starts[i] <= to) || (from <= end && end <= to)) inView.push(i);
  }
  tally.crowded = inView.length > MOST_ARROWS;
  const draw = (arrows, alpha, lineWidth) => {
    Object.assign(context, { strokeStyle: palette.text, fillStyle: palette.text, lineWidth });
    context.globalAlpha = alpha;
    for (const index of arrows) drawArrow(frame, index);
    tally.arrows += arrows.length;
  };
  draw(tally.crowded ? [] : inView, 0.35, 1);
  draw(
    frame.links.slice(0, MOST_ARROWS).map((link) => link.arrow),
    1,
    1.5,
  );
}

// A line under the thread or stream that the step waits for, with a riser where that changes.
function drawPath(frame) {
  const { data, tracks, palette, from, to, clampedX, tally } = frame;
  const bottoms = new Map(
    tracks.map((track) => [track.id, topOf(frame, track) + track.height - 4]),
  );
  let before = null;
  for (const [track, start, end] of data.path) {
    const y = bottoms.get(track);
    if (end < from || start > to || y === undefined) continue;
    const [left, right] = [clampedX(start), clampedX(end)];
    if (before?.end === start && right - left > 2) {
      fillBox(frame, palette.path, left, Math.min(y, before.y), 1, Math.abs(y - before.y));
    }
    fillBox(frame, palette.path, left, y, Math.max(right - left, 0.5), 3);
    before = { y, end };
    tally.path += 1;
  }
}

function drawLeftOut(frame) {
  const { context, palette, height, clampedX, data } = frame;
  const edges = [0, ...data.windows.flat(), data.length_ns].map(clampedX);
  for (let i = 0; i < edges.length; i += 2) {
    const width = edges[i + 1] - edges[i];
    if (width < 1) continue;
    context.globalAlpha = 0.15;
    fillBox(frame, palette.muted, edges[i], RULER_HEIGHT, width, height);
    context.globalAlpha = 1;
    if (width > 140) context.fillText("left out of this page", edges[i] + 12, RULER_HEIGHT + 17);
  }
}

function drawRuler(frame) {
  const { context, palette, width, x } = frame;
  fillBox(frame, palette.surface, 0, 0, width, RULER_HEIGHT);
  fillBox(frame, palette.line, 0, RULER_HEIGHT - 1, width, 1);
  for (const tick of frame.ticks.values) {
    fillBox(frame, palette.line, Math.round(x(tick)), 6, 1, RULER_HEIGHT - 6);
    context.fillStyle = palette.muted;
    context.fillText(instant(tick, frame.ticks.step), x(tick) + 5, 16);
  }
}

function drawSpans(frame) {
  const { context, palette, height, range, measure } = frame;
  if (range) {
    const [left, right] = range.map(frame.clampedX);
    context.globalAlpha = 0.16;
    fillBox(frame, palette.accent, left, 0, right - left, height);
    context.globalAlpha = 1;
    for (const edge of [left, right]) fillBox(frame, palette.accent, edge - 0.5, 0, 1, height);
  }
  if (!measure || measure[1] < frame.from || measure[0] > frame.to) return;
  const [left, right] = measure.map(frame.clampedX);
  for (const edge of [left, right]) fillBox(frame, palette.text, edge - 0.5, 4, 1, height);
  fillBox(frame, palette.text, left, 11.5, right - left, 1);
  const text = duration(measure[1] - measure[0]);
  const length = context.measureText(text).width + 12;
  const at = Math.min(Math.max((left + right - length) / 2, 0), frame.width - length);
  fillBox(frame, palette.text, at, 3, length, 18);
  context.fillStyle = palette.surface;
  context.fillText(text, at + 6, 16);
}

/** Draws the view's state, and returns counts of what it drew and what it thinned out. */
export function drawTimeline(view) {
  const { context, from, to, width, height, tracks, palette } = view;
  const x = (time) => ((time - from) / (to - from)) * width;
  const frame = {
    ...view,
    x,
    clampedX: (time) => Math.min(Math.max(x(time), -4), width + 4),
    time: (pixel) => from + (pixel / width) * (to - from),
    ticks: ticks(from, to, width / 130),
    tally: { inView: 0, thinned: 0, drawn: 0, arrows: 0, path: 0 },
  };
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.font = palette.font;
  fillBox(frame, palette.surface, 0, 0, width, height);
  drawTracks(
    frame,
    tracks.filter((track) => !track.pinned),
  );
  drawPath(frame);
  drawArrows(frame);
  drawTracks(
    frame,
    tracks.filter((track) => track.pinned),
  );
  drawLeftOut(frame);
  drawRuler(frame);
  drawSpans(frame);
  return frame.tally;
}
