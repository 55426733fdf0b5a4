// The page shows the JSON of report/html/view_data.cpp. It formats and lays out; every statistic
// comes ready made.
import { el, setChildren } from "./dom.js";
import { titleBlock, topBar } from "./frame.js";
import { findingsCard, ledgerCard, timeCard } from "./sections/answer.js";
import { contextCards } from "./sections/context.js";
import { distributionCard } from "./sections/distribution.js";
import { inputCard } from "./sections/input.js";
import { opsCard } from "./sections/ops.js";
import { stepGraphCard } from "./sections/step_graph.js";
import { timelineCard } from "./timeline/timeline.js";

async function showPage(view) {
  const bar = topBar();
  const main = el("main");
  const timeline = view.timeline && timelineCard(view.timeline, new AbortController().signal);
  setChildren(
    main,
    titleBlock(view.result),
    el("div.answer", timeCard(view), ledgerCard(view)),
    findingsCard(view),
    stepGraphCard(view, timeline),
    distributionCard(view),
    timeline?.node,
    opsCard(view, timeline),
    inputCard(view),
    contextCards(view),
  );
  bar.list(main);
  document.body.append(bar.node, main);
  await timeline?.ready;
  document.documentElement.dataset.ready = "true";
}

showPage(JSON.parse(document.getElementById("data").textContent));
