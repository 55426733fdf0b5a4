// Why the device was idle, what ran outside ops, and where the ledger has no evidence.
import { card, el, figure, longName, note, table } from "../dom.js";
import { count, duration } from "../format.js";
import { rowLabel } from "../rows.js";

const MOST_LINES = 8;

export function deviceCard({ result: { device_diagnosis: diagnosis } }, timeline) {
  if (!diagnosis || diagnosis.launches.length === 0) return null;
  const named = (name) => longName(name, timeline && (() => timeline.find(name)));
  const causes = diagnosis.idle_causes
    .slice(0, MOST_LINES)
    .map((cause, i) => [
      named(cause.name),
      rowLabel(cause.category),
      figure(cause.idle_ns, duration, `device_diagnosis.idle_causes.${i}.idle_ns`),
    ]);
  const launches = diagnosis.launches.map((launch, i) => [
    named(launch.kernel),
    longName(launch.op || launch.call || "no launch"),
    figure(launch.count, count, `device_diagnosis.launches.${i}.count`),
    figure(launch.device_ns, duration, `device_diagnosis.launches.${i}.device_ns`),
  ]);
  return card(
    { id: "device", title: "Device", label: "Device" },
    el(
      "div.halves",
      causes.length > 0 &&
        table([["Idle while the host was in", "name"], ["Row"], ["All steps", "num"]], causes),
      table(
        [
          ["Busy with", "name"],
          ["From", "name part"],
          ["Count", "num"],
          ["Whole trace", "num"],
        ],
        launches,
      ),
    ),
  );
}

export function gapsCard({ result: { gaps }, ledger }, timeline) {
  const share = ledger.rows.find((entry) => entry.row === "unattributed")?.share;
  if (gaps.length === 0 || !(share >= 0.01)) return null;
  const row = (gap, i) => [
    gap.kind === "outside_timeline"
      ? "outside the timeline"
      : longName(
          `${gap.before || "step start"} → ${gap.after || "step end"}`,
          timeline && (() => timeline.openGap(gap)),
        ),
    longName(gap.within),
    String(gap.step),
    figure(gap.duration_ns, duration, `gaps.${i}.duration_ns`),
  ];
  return card(
    { id: "gaps", title: "Largest gaps" },
    table(
      [
        ["Between", "name"],
        ["Inside", "name part"],
        ["Step", "num"],
        ["Length", "num"],
      ],
      gaps.slice(0, MOST_LINES).map(row),
    ),
    note("Stretches of a step that no event accounts for."),
  );
}

export function samplingCard({ result: { sampling } }) {
  if (!sampling || sampling.functions.length + sampling.libraries.length === 0) return null;
  const time = (list, i) => [
    "~",
    figure(sampling[list][i].self_ns, duration, `sampling.${list}.${i}.self_ns`),
  ];
  const functions = sampling.functions
    .slice(0, MOST_LINES)
    .map(({ name, file, line }, i) => [
      longName(name),
      longName(`${file.split("/").slice(-2).join("/")}:${line}`),
      time("functions", i),
    ]);
  const libraries = sampling.libraries
    .slice(0, MOST_LINES)
    .map((library, i) => [
      longName(library.called_from ? `${library.name} for ${library.called_from}` : library.name),
      rowLabel(library.row),
      time("libraries", i),
    ]);
  const total = ["All steps", "num"];
  return card(
    { id: "sampling", title: "Time outside ops", aside: "Estimated from samples" },
    el(
      "div.halves",
      functions.length > 0 &&
        table([["Python function", "name"], ["Where", "name"], total], functions),
      libraries.length > 0 && table([["Library", "name"], ["Row"], total], libraries),
    ),
  );
}
