// The timeline's card: its toolbar, search and status around the view.
import { button, card, el, figure, note, onWidth, reveal, setChildren } from "../dom.js";
import { count, duration, plural } from "../format.js";
import { KEY_HELP, listenToInput } from "./controls.js";
import { MOST_ARROWS } from "./draw.js";
import { searchSlices, sliceNear, sliceSpan } from "./slices.js";
import { unpack } from "./unpack.js";
import { TimelineView } from "./view.js";

function keptNote(data) {
  if (data.events_kept === data.events && data.steps_kept === data.steps) return null;
  return el(
    "p.notice",
    { id: "left-out" },
    `Thinned out to keep the page small: it has ${count(data.events_kept)} of `,
    `${plural(data.events, "event")}, in ${count(data.steps_kept)} of ${plural(data.steps, "step")}. `,
    data.too_deep > 0 && `${plural(data.too_deep, "event")} nested too deeply to show. `,
    "The figures above and below count them all, and trace.json has them; ",
    el("code", "bench report --max-events N"),
    " makes a fuller page.",
  );
}

function statusLine(view, { inView, thinned, crowded, path }) {
  return [
    view.measure &&
      el("b.measure", "Measured ", figure(view.measure[1] - view.measure[0], duration), ". "),
    `${duration(view.to - view.from)} and ${count(inView)} of ${plural(view.data.events_kept, "event")} in view. `,
    thinned > 0
      ? `${count(thinned)} that share a pixel with another are thinned out until you zoom in. `
      : "None of them is thinned out. ",
    crowded && `Of more than ${MOST_ARROWS} arrows, only the selected event's are drawn. `,
    path > 0 && [el("span.path-key"), "The red line follows the critical path, as it was traced."],
  ];
}

function searchControl(withView) {
  const status = el("span.matches", { "aria-live": "polite" });
  const look = (view) => {
    view.search = box.value ? searchSlices(view.model, box.value) : null;
    status.textContent = view.search ? `${count(view.search.slices.length)} found` : "";
    view.redraw();
  };
  const next = (view, by) => {
    const { search } = view;
    const total = search?.slices.length;
    if (!total) return;
    // The first jump is to the nearest match, not to the start of the run.
    const ahead = () => search.slices.findIndex((slice) => sliceSpan(slice)[0] >= view.from);
    search.at = search.at < 0 ? Math.max(ahead(), 0) : (search.at + by + total) % total;
    status.textContent = `${count(search.at + 1)} of ${count(total)}`;
    view.select(search.slices[search.at], { follow: true });
  };
  const box = el("input", {
    type: "search",
    placeholder: "Search events",
    "aria-label": "Search events",
    input: withView(look),
    keydown: withView((view, event) => {
      if (event.key === "Enter") next(view, event.shiftKey ? -1 : 1);
      if (event.key === "Escape") view.canvas.focus();
    }),
  });
  const find = (view, name) => {
    box.value = name;
    look(view);
    next(view, 1);
  };
  return { box, status, find };
}

function openStep(view, span, name) {
  const steps = view.model.lanes.filter((lane) => lane.holds === "steps");
  const near = span ? steps.map((lane) => sliceNear(lane, span[0])) : [];
  const step = near.find((slice) => String(sliceSpan(slice)) === String(span));
  view.select(step ?? null);
  if (span) view.frame(span);
  if (step) return;
  const why = span
    ? "left out of this page, to keep it small; see trace.json"
    : "not in this page's trace";
  setChildren(view.panel, el("h3", name), note(`Its events are ${why}.`));
}

function openGap(view, { step, offset_ns: offset, duration_ns: length }) {
  for (const lane of view.model.lanes.filter((candidate) => candidate.holds === "steps")) {
    // A traced pass comes last, and numbers its steps from 0 again.
    const index = lane.start.findLastIndex((_, i) => (lane.value?.[i] ?? 0) === step);
    if (index < 0) continue;
    view.select(null);
    view.selectRange(lane.start[index] + offset, lane.start[index] + offset + length);
    view.sumRange();
    view.frame(view.range, 1);
    return;
  }
  openStep(view, null, `Step ${step}`);
}

/**
 * Returns the card as `node`, with `openStep`, `openGap` and `find` for other cards to call, and a promise
 * `ready`.
 */
export function timelineCard(data) {
  const canvas = el("canvas", {
    tabindex: 0,
    role: "application",
    "aria-label": "Timeline. Its keys are listed below it.",
  });
  const labels = el("div.labels");
  const scroller = el("div.tracks", { tabindex: -1 }, labels, canvas);
  const panel = el("div.panel", { "aria-live": "polite" });
  const status = el("p.note.status", "Unpacking the events…");

  const ready = unpack(data).then((model) => {
    const onDraw = (tally) => setChildren(status, statusLine(view, tally));
    const view = new TimelineView(data, model, { canvas, labels, scroller, panel, onDraw });
    if (data.typical) view.frame(data.typical, data.events / data.steps > 200 ? 0.05 : 0.6);
    listenToInput(view, node, search.box);
    const repaint = () => {
      view.palette = null;
      view.redraw();
    };
    addEventListener("themechange", repaint);
    return new Promise((drawn) => {
      onWidth(canvas, (width) => {
        view.width = width;
        view.draw();
        drawn(view);
      });
    });
  });
  ready.catch((error) => setChildren(status, `This browser cannot show the timeline: ${error}`));
  const withView =
    (act) =>
    (...rest) =>
      ready.then((view) => act(view, ...rest));
  const jump = (act) =>
    withView((view, ...rest) => {
      act(view, ...rest);
      reveal(node, canvas);
    });

  const search = searchControl(withView);
  const tool = (text, label, act) => button(text, withView(act), { "aria-label": label });
  const tools = [
    search.status,
    search.box,
    tool("−", "Zoom out", (view) => view.zoom(2)),
    tool("+", "Zoom in", (view) => view.zoom(0.5)),
    tool("All", "Show all of the trace", (view) => view.show(0, data.length_ns)),
  ];
  const keys = KEY_HELP.map(([key, does]) => el("span", el("kbd", key), does));
  const node = card(
    { id: "timeline", title: "Timeline", label: "Timeline", aside: tools },
    keptNote(data),
    scroller,
    el("div.keys", keys),
    status,
    panel,
  );
  return { node, ready, openStep: jump(openStep), openGap: jump(openGap), find: jump(search.find) };
}
