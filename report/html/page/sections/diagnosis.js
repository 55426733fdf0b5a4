// The critical path, why the device was idle, what ran outside ops, and where the ledger has no evidence.
import { card, el, figure, longName, note, table } from "../dom.js";
import { count, duration, percent } from "../format.js";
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

export function pathCard({ result: { critical_path: path }, ledger }, timeline) {
  if (ledger.path_places.length === 0) return null;
  const row = (part, i) => [
    part.name ? longName(part.name, timeline && (() => timeline.find(part.name))) : "(outside ops)",
    ledger.path_places[i],
    figure(part.step_ns, duration, `critical_path.parts.${i}.step_ns`),
    figure(part.step_ns / ledger.step_ns, percent),
  ];
  return card(
    { id: "path", title: "Critical path", aside: ledger.path.join(" · ") },
    table(
      [["On the path", "name"], ["Where"], ["Per step", "num"], ["Of step", "num"]],
      path.parts.slice(0, MOST_LINES).map(row),
    ),
    note("The chain of work that sets the step's time. Only a gain here makes the step shorter."),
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
  const dearest = (list) =>
    sampling[list]
      .map((entry, i) => ({
        ...entry,
        time: ["~", figure(entry.step_ns, duration, `sampling.${list}.${i}.step_ns`)],
      }))
      .sort((a, b) => b.step_ns - a.step_ns)
      .slice(0, MOST_LINES);
  const functions = dearest("functions").map(({ name, file, line, time }) => [
    longName(name),
    longName(file && `${file.split("/").slice(-2).join("/")}:${line}`),
    time,
  ]);
  const libraries = dearest("libraries").map(({ name, called_from: caller, row, time }) => [
    longName(caller ? `${name} for ${caller}` : name),
    rowLabel(row),
    time,
  ]);
  const total = ["Per step", "num"];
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
