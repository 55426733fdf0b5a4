import { card, el, figure, note, table } from "../dom.js";
import { duration, percent } from "../format.js";

export function speedupText(speedup) {
  if (speedup < 0.99) return `${(1 / speedup).toFixed(2)}× as slow`;
  return speedup < 1.01 ? "no gain" : `${speedup.toFixed(2)}× as fast`;
}

// The bar is the predicted step, the whisker its range, and the dashed line the step as it is.
function predictionBar({ step_ns: stepNs, range_ns: rangeNs, speedup }, baselineNs, longestNs) {
  const at = (ns) => `${(100 * ns) / longestNs}%`;
  return el(
    "div.predicted",
    { class: `predicted ${speedup < 1.01 ? "idle" : ""}`, "aria-hidden": "true" },
    el("span.length", { style: `width:${at(stepNs)}` }),
    rangeNs &&
      el("span.whisker", { style: `left:${at(rangeNs[0])};width:${at(rangeNs[1] - rangeNs[0])}` }),
    el("span.now", { style: `left:${at(baselineNs)}` }),
  );
}

function predictionDetails(prediction) {
  return el(
    "div",
    el("p", el("code", prediction.change), `: ${prediction.subject}`),
    el(
      "ul",
      prediction.assumptions.map((text) => el("li", `Assumes that ${text}.`)),
    ),
    prediction.proof && el("p", "To prove it: ", el("code", prediction.proof)),
  );
}

export function whatIfCard({ result }) {
  const { what_if: predictions, refusals, baseline_ns: baselineNs } = result;
  if (predictions.length + refusals.length === 0) return null;
  const longestNs = Math.max(baselineNs, ...predictions.map((each) => each.range_ns[1]));
  const now = [
    "without a change",
    figure(baselineNs, duration, "baseline_ns"),
    "",
    predictionBar({ step_ns: baselineNs, speedup: 1 }, baselineNs, longestNs),
    "",
    "",
  ];
  const rows = predictions.map((each, i) => [
    each.change,
    figure(each.step_ns, duration, `what_if.${i}.step_ns`),
    figure(each.speedup, speedupText, `what_if.${i}.speedup`),
    predictionBar(each, baselineNs, longestNs),
    each.range_ns.map(duration).join(" to "),
    each.limit,
  ]);
  const columns = [
    ["Change"],
    ["Step", "num"],
    ["Predicted", "num"],
    ["", "wide"],
    ["Range", "num"],
    ["Then limited by", "meaning"],
  ];
  const any = predictions.length > 0;
  return card(
    {
      id: "what-if",
      title: "What if",
      label: "What if",
      aside: any && `Replay error ${percent(result.replay_error)}`,
    },
    any && table(columns, [now, ...rows]),
    refusals.map(({ change, reason }) =>
      note(`No prediction${change && ` for ${change}`}: ${reason}.`),
    ),
    any &&
      el(
        "details",
        el("summary", "What each prediction assumes"),
        predictions.map(predictionDetails),
      ),
  );
}
