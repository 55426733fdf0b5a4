// The page shows the JSON of report/html/view_data.cpp. It formats and lays out; every statistic
// comes ready made.
import { el, reveal, setChildren } from "./dom.js";
import { titleBlock, topBar } from "./frame.js";
import { analysisCards } from "./sections/analyses.js";
import { findingsCard, ledgerCard, timeCard } from "./sections/answer.js";
import { costsCard, programCards } from "./sections/attribution.js";
import { changesCards, verdictCard } from "./sections/comparison.js";
import { contextCards } from "./sections/context.js";
import { deviceCard, gapsCard, pathCard, samplingCard } from "./sections/diagnosis.js";
import { distributionCard } from "./sections/distribution.js";
import { inputCard } from "./sections/input.js";
import { latencyCards } from "./sections/latency.js";
import { layersCard } from "./sections/layers.js";
import { opsCard } from "./sections/ops.js";
import { partsCard, stragglersCard } from "./sections/parts.js";
import { stepGraphCard } from "./sections/step_graph.js";
import { gateNotice, suiteCards } from "./sections/suite.js";
import { whatIfCard } from "./sections/what_if.js";
import { timelineCard } from "./timeline/timeline.js";

function answerCards(view) {
  return el("div.answer", timeCard(view), ledgerCard(view));
}

function detailCards(view, timeline) {
  return [
    layersCard(view),
    programCards(view),
    stepGraphCard(view, timeline),
    distributionCard(view),
    timeline?.node,
    opsCard(view, timeline),
    pathCard(view, timeline),
    analysisCards(view),
    deviceCard(view, timeline),
    samplingCard(view),
    gapsCard(view, timeline),
    inputCard(view),
    contextCards(view),
  ];
}

// The cards of one arm or rank. Their ids and keys are kept apart from those of the whole result.
function partCards(part, key) {
  const node = el(
    "div.cards",
    { "data-part": key },
    answerCards(part),
    costsCard(part),
    part.result.findings.length > 0 && findingsCard(part),
    whatIfCard(part),
    detailCards(part),
  );
  for (const child of node.querySelectorAll("[id]")) child.id = `part-${child.id}`;
  return node;
}

// The lower part of the page shows one of `choices` at a time, each made when it is first chosen.
function chooser(choices, changed) {
  const shown = el("div");
  const select = el(
    "select",
    { change: () => choose(select.selectedIndex) },
    choices.map(({ name }) => el("option", name)),
  );
  const label = el("label.chooser", { tabindex: -1 }, "Details of ", select);
  function choose(index) {
    select.selectedIndex = index;
    choices[index].node ??= choices[index].make();
    setChildren(shown, choices[index].node);
    changed();
  }
  const open = (index) => {
    choose(index);
    reveal(label, select);
  };
  return { nodes: [choices.length > 1 && label, shown], choose, open };
}

async function showPage(view) {
  const bar = topBar();
  const main = el("main.cards");
  const timeline = view.timeline && timelineCard(view.timeline);
  const compared = view.result.comparisons.length > 0 || Boolean(view.result.suite);
  const key = view.arms.length > 0 ? "arms" : "ranks";
  const whole = {
    name: "the slowest rank, with its timeline",
    make: () => el("div.cards", detailCards(view, timeline)),
  };
  const parts = view[key].map((part, i) => ({
    name: part.result.name,
    make: () => partCards(part, `${key}.${i}.`),
  }));
  const details = chooser(compared ? parts : [whole, ...parts], () => bar.list(main));
  const partsTable = partsCard(view, key, (i) => details.open(compared ? i : i + 1));
  setChildren(
    main,
    titleBlock(view.result),
    compared
      ? [
          gateNotice(view),
          verdictCard(view),
          suiteCards(view),
          partsTable,
          findingsCard(view),
          changesCards(view),
        ]
      : [
          answerCards(view),
          costsCard(view),
          findingsCard(view),
          whatIfCard(view),
          latencyCards(view),
          partsTable,
          stragglersCard(view),
        ],
    details.nodes,
  );
  if (!compared || parts.length > 0) details.choose(0);
  document.body.append(bar.node, main);
  await timeline?.ready;
  document.documentElement.dataset.ready = "true";
}

showPage(JSON.parse(document.getElementById("data").textContent));
