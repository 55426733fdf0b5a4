import { card, chip, el, figure, note, table } from "../dom.js";
import { duration } from "../format.js";
import { meter } from "../rows.js";

export function inputCard({ result, cache_fill: cacheFill }) {
  const { input, predicted_step_ns: predicted } = result;
  if (!input) return null;
  const dearest = Math.max(...input.stages.map((stage) => stage.step_ns));
  const stages = input.stages.map(({ name, step_ns: ns, cacheable, background }, i) => [
    [
      name,
      name === input.limiting_stage && chip("limiting"),
      cacheable && chip("cacheable"),
      background && chip("background"),
    ],
    figure(ns, duration, `input.stages.${i}.step_ns`),
    meter("input", ns / dearest),
  ]);
  const ways = Object.entries(predicted).sort((a, b) => b[1] - a[1]);
  const predictions = ways.map(([name, ns]) => [
    [
      name,
      name === input.pipeline && chip("this run"),
      name === input.best_pipeline && chip("best"),
    ],
    figure(ns, duration, `predicted_step_ns.${name}`),
    meter("measured", ns / ways[0][1]),
  ]);
  return card(
    { id: "input", title: "Input pipeline", label: "Input", aside: input.pipeline },
    el(
      "div.halves",
      table([["Stage"], ["Work per step", "num"], ["", "wide"]], stages),
      ways.length > 0 &&
        table([["Pipeline"], ["Predicted step", "num"], ["", "wide"]], predictions),
    ),
    cacheFill && note(`Cache: ${cacheFill}`),
  );
}
