// What the page opens on: the step time, the ledger and the findings.
import { card, el, facts, figure, note, table } from "../dom.js";
import { count, duration, number, percent, plural } from "../format.js";
import { ledgerBar, meter, ROWS, rowLabel } from "../rows.js";
import { speedupText } from "./what_if.js";

const STOP_REASONS = {
  precision: "stopped at the requested precision",
  plateau: "stopped as precision no longer improved",
  time_cap: "stopped at the time cap",
};

export function medianInterval(stats, prefix = "") {
  if (!stats.median_ci_ns) return stats.n < 6 ? "an interval needs 6 samples" : "no interval";
  const end = (i) => figure(stats.median_ci_ns[i], duration, `${prefix}stats.median_ci_ns.${i}`);
  return [end(0), " to ", end(1)];
}

function warmupVerdict({ calls, steady, steady_from: from, shape, drift_ns: drift }) {
  const lead = `${plural(calls, "warm-up call")}; `;
  if (steady === null) return `${lead}too few steps to tell whether it is steady.`;
  if (from !== null) return `${lead}steady from call ${count(from)}.`;
  return `${lead}no steady state: ${shape}${drift ? ` by ${duration(Math.abs(drift))} a call` : ""}.`;
}

function outsideTheSteps({ set_apart: apart, between_steps: between }) {
  return [
    apart.map(
      ({ index, wall_ns: wall, op }) =>
        `Step ${index} is set apart: ${duration(wall)}${op && `, in ${op}`}. `,
    ),
    between?.share >= 0.01 && [
      `${duration(between.total_ns / between.steps)} a step lies between the steps: `,
      figure(between.share, percent, "between_steps.share"),
      " of the loop's time. ",
    ],
  ];
}

export function timeCard({ result, pace }) {
  const { stats, throughput, first_call: first, warmup } = result;
  const title = result.kind === "latency" ? "Latency" : "Step time";
  if (stats.n === 0) {
    const why = result.traced_pass ? "No untraced step was timed. " : "No step was completed.";
    return card({ id: "time", title }, note(why, outsideTheSteps(result)));
  }
  const stat = (key) => figure(stats[key], duration, `stats.${key}`);
  const scope = stats.ci_scope === "run" ? "for this run only" : "across fresh processes";
  const batch = result.calls_per_sample;
  return card(
    { id: "time", title, aside: [figure(stats.n, (n) => plural(n, "sample"), "stats.n")] },
    el("p.headline", stat("median_ns"), el("span", `median ${pace}`.trim())),
    el(
      "p.interval",
      stats.median_ci_ns
        ? ["95% interval ", el("b", medianInterval(stats)), `, ${scope}`]
        : medianInterval(stats),
    ),
    facts(
      [
        ["mean", stat("mean_ns")],
        stats.p90_ns !== null && ["p90", stat("p90_ns")],
        stats.p99_ns !== null && ["p99", stat("p99_ns")],
        ...(stats.p90_ns === null && stats.n > 1
          ? [
              ["min", stat("min_ns")],
              ["max", stat("max_ns")],
            ]
          : []),
        throughput && [
          `${throughput.unit}/s`,
          figure(throughput.per_second, number, "throughput.per_second"),
        ],
        first && ["first call", figure(first.wall_ns, duration, "first_call.wall_ns")],
        ...Object.entries(result.metrics).map(([name, value]) => [
          name,
          figure(value, number, `metrics.${name}`),
        ]),
      ],
      "tiles",
    ),
    note(
      (warmup.calls > 0 || first) && `${warmupVerdict(warmup)} `,
      first?.causes.length > 0 && `First call: ${first.causes.join(", ")}. `,
      result.source?.left_out.map(({ name, reason }) => `${name} is left out: ${reason}. `),
      result.periodic_costs.map(
        ({ period, extra_ns: extra, exact }) =>
          `One call in ${exact ? "every" : "about"} ${count(period)} takes ` +
          `${duration(Math.abs(extra))} ${extra < 0 ? "less" : "more"}. `,
      ),
      outsideTheSteps(result),
      result.calls && `The step was called ${plural(result.calls, "time")} in all. `,
      batch > 1 && `Each sample is the mean of ${count(batch)} calls. `,
      STOP_REASONS[result.stop_reason] && `Measuring ${STOP_REASONS[result.stop_reason]}.`,
    ),
  );
}

function ledgerNotes({ result, ledger }) {
  const unmeasured = Object.keys(ROWS).filter((row) => result.breakdown_ns[row] === null);
  return [
    ledger.rows
      .filter((entry) => entry.estimate)
      .map(({ row, estimate: { low_ns: low, high_ns: high, source } }) =>
        note(`~ ${row} is an estimate, ${duration(low)} to ${duration(high)}, from ${source}.`),
      ),
    result.device &&
      note(figure(ledger.overlap_ns, duration), " of host work in each step overlaps device work."),
    ledger.basis.length > 0 && note(`Basis: ${ledger.basis.join("; ")}.`),
    ledger.doubt && el("p.message", `Note that ${ledger.doubt}.`),
    ledger.path.length > 0 && note(`Critical path: ${ledger.path.join("; ")}.`),
    unmeasured.length > 0 && note(`Not measured: ${unmeasured.join(", ")}.`),
  ];
}

export function ledgerCard(view) {
  const { ledger } = view;
  if (ledger.steps === 0) return null;
  const rows = ledger.rows.filter((entry) => entry.shown || entry.estimate);
  return card(
    {
      id: "ledger",
      title: "Where the time goes",
      aside: [figure(ledger.step_ns, duration), `, ${ledger.title}`],
    },
    ledgerBar(ledger),
    table(
      [["Ledger row"], ["Per step", "num"], ["Share", "num"], ["", "wide"], ["", "meaning"]],
      rows.map((entry) => [
        rowLabel(entry.row),
        [entry.estimate && "~", figure(entry.step_ns, duration)],
        figure(entry.share, percent),
        meter(entry.row, entry.share),
        ROWS[entry.row],
      ]),
    ),
    ledgerNotes(view),
  );
}

function gainOf(prediction) {
  if (!prediction) return null;
  const { change, speedup, range_ns: rangeNs, proof } = prediction;
  const range = rangeNs.map(duration).join(" to ");
  return [
    el("p.gain", `Predicted for ${change}: ${speedupText(speedup)} (${range} a step).`),
    proof && note("To prove it: ", el("code", proof)),
  ];
}

export function findingsCard({ result }) {
  const item = (finding, i) =>
    el(
      "li.finding",
      el(
        "div",
        el("code", finding.code),
        finding.stake_ns > 0 &&
          note(
            figure(finding.stake_ns, duration, `findings.${i}.stake_ns`),
            finding.prediction ? " per step to gain" : " per step at stake",
          ),
      ),
      el(
        "div",
        el("p.message", finding.message),
        el("p.remedy", finding.remedy),
        gainOf(finding.prediction),
      ),
    );
  const none = result.findings.length === 0;
  return card(
    { id: "findings", title: "Findings", aside: none ? "None" : "By gain, or time at stake" },
    !none && el("ol", result.findings.map(item)),
  );
}
