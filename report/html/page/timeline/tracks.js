// The timeline's vertical layout: the ledger, then host threads, then each device's streams.
import { button, el } from "../dom.js";

export const RULER_HEIGHT = 24;
export const LANE_HEIGHT = 20;
const HEADING_HEIGHT = 22;
const TRACK_PADDING = 3;
const ROLE_ORDER = ["step", "worker", "background"];

/** A track is {name, lanes} or {name, counter}; one with neither is the heading of a group. */
export function groupTracks(data, model) {
  const sources = data.tracks.map((track, id) => ({ ...track, id, lanes: [] }));
  for (const lane of model.lanes) sources[lane.track].lanes.push(lane);
  const holding = (source, ...kinds) =>
    kinds.flatMap((kind) => source.lanes.filter((lane) => lane.holds === kind));
  const stepping = sources.filter((source) => holding(source, "steps").length > 0);
  const ledgers = stepping.flatMap((source, i) => {
    const of = stepping.length > 1 ? `: ${source.name}` : "";
    const pinned = i === 0 && holding(source, "steps").length === 1;
    return [
      { name: `Steps${of}`, lanes: holding(source, "steps"), pinned },
      { name: `Ledger${of}`, lanes: holding(source, "ledger"), pinned },
    ];
  });

  const busy = sources
    .map((source) => ({ ...source, lanes: holding(source, "events", "off_cpu") }))
    .filter((source) => source.lanes.length > 0);
  const threads = busy.filter((source) => source.role !== "device");
  threads.sort((a, b) => ROLE_ORDER.indexOf(a.role) - ROLE_ORDER.indexOf(b.role));
  const streams = busy.filter((source) => source.role === "device");
  const devices = [...new Set(streams.map((stream) => stream.device))].sort((a, b) => a - b);
  const group = (name, members) => (members.length > 0 ? [{ name }, ...members] : []);
  return [
    ...ledgers,
    ...group("Host threads", threads),
    ...devices.flatMap((id) =>
      group(
        `Device ${id}`,
        streams.filter((stream) => stream.device === id),
      ),
    ),
    ...group(
      "Counters",
      model.counters.map((counter) => ({ name: counter.name, counter })),
    ),
  ];
}

/** Sets `top` and `height` of tracks and lanes. A folded track shows its first lane alone. */
export function stackTracks(tracks) {
  let top = RULER_HEIGHT;
  for (const track of tracks) {
    track.lanes?.forEach((lane, i) => {
      lane.owner = track;
      lane.shown = i === 0 || !track.folded;
      lane.top = top + TRACK_PADDING + (lane.shown ? i * LANE_HEIGHT : 0);
    });
    const lines = track.counter ? 1.5 : track.folded ? 1 : Math.max(track.lanes?.length, 1);
    track.top = top;
    track.height = lines ? lines * LANE_HEIGHT + 2 * TRACK_PADDING : HEADING_HEIGHT;
    top += track.height;
  }
  return top;
}

export function trackLabels(tracks, fold) {
  const label = (track) => {
    const style = `height:${track.height}px;${track.pinned ? `top:${track.top}px` : ""}`;
    if (!track.lanes && !track.counter) return el("div.heading", { style }, track.name);
    const name =
      track.lanes?.length > 1
        ? button(track.name, () => fold(track), { "aria-expanded": !track.folded })
        : el("span", track.name);
    const title = track.role === "background" ? `${track.name} (background)` : track.name;
    return el(track.pinned ? "div.track.pinned" : "div.track", { style, title }, name);
  };
  return [el("div.pinned", { style: `height:${RULER_HEIGHT}px;top:0` }), tracks.map(label)];
}
