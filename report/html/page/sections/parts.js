// The arms of a comparison or the ranks of a job: a row each, with their ledgers on one scale.
import { card, el, figure, longName, note, table } from "../dom.js";
import { duration, plural } from "../format.js";
import { ledgerBar, legend, rowLabel, rowsIn } from "../rows.js";
import { medianInterval } from "./answer.js";

/** `key` is "arms" or "ranks". `open(i)` shows the details of one. */
export function partsCard(view, key, open) {
  const parts = view[key];
  if (parts.length === 0) return null;
  const ledgers = parts.map((part) => part.ledger);
  const longest = Math.max(...ledgers.map((ledger) => ledger.step_ns));
  const row = ({ result: { name, source, stats }, ledger }, i) => [
    longName(Number.isInteger(source?.rank) ? `rank ${source.rank}: ${name}` : name, () => open(i)),
    el("b", figure(stats.median_ns, duration, `${key}.${i}.stats.median_ns`)),
    el("span.faint", stats.median_ci_ns ? medianInterval(stats, `${key}.${i}.`) : "–"),
    figure(stats.mean_ns, duration, `${key}.${i}.stats.mean_ns`),
    ledger.steps > 0 && ledgerBar(ledger, longest),
  ];
  const [noun, label] = key === "arms" ? ["Arm", "Arms"] : ["Rank", "Ranks"];
  const title = longest > 0 ? "Ledgers side by side" : label;
  return card(
    { id: key, title, label, aside: legend(rowsIn(ledgers)) },
    table(
      [
        [noun, "name part"],
        ["Median", "num"],
        ["95% interval", "num"],
        ["Mean", "num"],
        [longest > 0 ? "Ledger, per step" : "", "ledgers"],
      ],
      parts.map(row),
    ),
    note(`${plural(parts.length, noun.toLowerCase())}. Choose a name for its details.`),
  );
}

export function stragglersCard({ result: { stragglers } }) {
  if (stragglers.length === 0) return null;
  const row = ({ step, rank, excess_ns: excess, cause, cause_ns: causeNs }, i) =>
    excess === 0
      ? [String(step), el("span.faint", "none"), "", ""]
      : [
          String(step),
          `rank ${rank}`,
          figure(excess, duration, `stragglers.${i}.excess_ns`),
          [figure(causeNs, duration, `stragglers.${i}.cause_ns`), " more ", rowLabel(cause)],
        ];
  return card(
    {
      id: "stragglers",
      title: "Stragglers",
      aside: stragglers.length >= 50 && `The first ${stragglers.length} steps`,
    },
    table([["Step"], ["Straggler"], ["Behind by", "num"], ["Why", "wide"]], stragglers.map(row)),
  );
}
