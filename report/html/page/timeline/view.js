// The timeline's state, and what can be done to it. controls.js maps input to these methods.
import { setChildren } from "../dom.js";
import { drawTimeline } from "./draw.js";
import { readPalette } from "./palette.js";
import { rangePanel, slicePanel } from "./panel.js";
import { arrowsOf, sliceNear, sliceSpan } from "./slices.js";
import { groupTracks, LANE_HEIGHT, RULER_HEIGHT, stackTracks, trackLabels } from "./tracks.js";

const TALLEST = 560;
const NARROWEST_NS = 20;

export class TimelineView {
  selection = null;
  links = [];
  range = null;
  measure = null;
  search = null;
  scroll = 0;
  width = 0;

  /** `parts` has the elements canvas, labels, scroller and panel, and the callback onDraw. */
  constructor(data, model, parts) {
    Object.assign(this, parts, { data, model, tracks: groupTracks(data, model) });
    this.context = this.canvas.getContext("2d");
    this.from = 0;
    this.to = data.length_ns;
    // Deeply nested threads must not push the devices out of view.
    const deep = this.tracks.filter((track) => track.lanes?.length > 1);
    deep.sort(
      (a, b) => (a.role === "step") - (b.role === "step") || b.lanes.length - a.lanes.length,
    );
    for (const track of deep) track.folded = stackTracks(this.tracks) > TALLEST;
    this.arrange();
  }

  arrange() {
    this.height = Math.min(stackTracks(this.tracks), TALLEST);
    this.canvas.style.height = `${this.height}px`;
    this.scroller.style.height = `${this.height}px`;
    const fold = (track) => {
      track.folded = !track.folded;
      this.arrange();
      this.labels.children[this.tracks.indexOf(track) + 1].firstChild.focus();
    };
    setChildren(this.labels, trackLabels(this.tracks, fold));
    this.redraw();
  }

  /** Draws once before the next paint, however often it is called. */
  redraw() {
    this.pending ??= requestAnimationFrame(() => {
      this.pending = null;
      this.draw();
    });
  }

  draw() {
    if (this.width === 0 || !this.canvas.isConnected) return;
    this.canvas.width = Math.round(this.width * devicePixelRatio);
    this.canvas.height = Math.round(this.height * devicePixelRatio);
    this.palette ??= readPalette(this.context, this.model.types);
    this.scroll = this.scroller.scrollTop;
    const tally = drawTimeline(this);
    const { from, to } = this;
    Object.assign(this.canvas.dataset, {
      from,
      to,
      drawn: tally.drawn,
      arrows: tally.arrows,
      path: tally.path,
    });
    this.onDraw(tally);
  }

  timeAt(pixel) {
    return this.from + (pixel / this.width) * (this.to - this.from);
  }

  trackAt(y) {
    const covers = (at) => (track) => track.top <= at && at < track.top + track.height;
    const track = this.tracks.find(covers(y));
    return y < RULER_HEIGHT || track?.pinned ? track : this.tracks.find(covers(y + this.scroll));
  }

  sliceAt(pixel, y) {
    const track = this.trackAt(y);
    const at = y + (track?.pinned ? 0 : this.scroll);
    const lane = track?.lanes?.find((l) => l.shown && l.top <= at && at < l.top + LANE_HEIGHT);
    return lane ? sliceNear(lane, this.timeAt(pixel), this.timeAt(3) - this.from) : null;
  }

  show(from, to) {
    const whole = this.data.length_ns;
    const length = Math.min(Math.max(to - from, NARROWEST_NS), Math.max(whole, NARROWEST_NS));
    this.from = Math.max(Math.min((from + to - length) / 2, whole - length), 0);
    this.to = this.from + length;
    this.redraw();
  }

  /** Shows a span with `margin` times its length on each side. */
  frame([start, end], margin = 0.05) {
    this.show(start - (end - start) * margin, end + (end - start) * margin);
  }

  zoom(factor, time = (this.from + this.to) / 2) {
    const allowed = Math.max(factor, NARROWEST_NS / (this.to - this.from));
    this.show(time - (time - this.from) * allowed, time + (this.to - time) * allowed);
  }

  pan(share) {
    const shift = (this.to - this.from) * share;
    this.show(this.from + shift, this.to + shift);
  }

  /** The selected range, or the selected slice's. */
  span() {
    return this.range ?? (this.selection && sliceSpan(this.selection));
  }

  /** Selects a slice, or nothing. With `follow`, it is brought into view. */
  select(slice, { follow = false } = {}) {
    this.selection = slice;
    this.range = null;
    this.links = slice ? arrowsOf(this.model, slice) : [];
    setChildren(this.panel, slice && slicePanel(this));
    if (slice && follow) this.bringIntoView(slice);
    this.redraw();
  }

  selectRange(one, other) {
    const inside = (time) => Math.min(Math.max(Math.round(time), 0), this.data.length_ns);
    this.range = [inside(Math.min(one, other)), inside(Math.max(one, other))];
    this.redraw();
  }

  sumRange() {
    setChildren(this.panel, rangePanel(this));
  }

  bringIntoView(slice) {
    const [start, end] = sliceSpan(slice);
    const length = this.to - this.from;
    if ((end - start) * this.width < length) this.frame([start, end], 20);
    else if (
      start > this.to ||
      end < this.from ||
      (end - start < length && (start < this.from || end > this.to))
    ) {
      this.show((start + end - length) / 2, (start + end + length) / 2);
    }
    const { lane } = slice;
    if (!lane.shown) {
      lane.owner.folded = false;
      this.arrange();
    }
    const y = lane.top - this.scroller.scrollTop;
    const covered = this.tracks.find((track) => !track.pinned)?.top;
    if (!lane.owner.pinned && (y < covered || y > this.height - LANE_HEIGHT)) {
      this.scroller.scrollTop = lane.top - this.height / 2;
    }
  }

  /** Marks the length of what is selected; again, or with nothing selected, clears the mark. */
  toggleMeasure() {
    const span = this.span();
    this.measure = String(span) === String(this.measure) ? null : span;
    this.redraw();
  }
}
