// What surrounds the cards: the bar at the top, the title and the theme.
import { button, chip, el, reveal, setChildren } from "./dom.js";

function themeButton() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const node = button("", () => use(root.dataset.theme !== "dark"), { id: "theme" });
  function use(dark) {
    root.dataset.theme = dark ? "dark" : "light";
    node.textContent = dark ? "Light" : "Dark";
    node.setAttribute("aria-label", `Switch to the ${dark ? "light" : "dark"} theme`);
    dispatchEvent(new Event("themechange"));
  }
  system.addEventListener("change", () => use(system.matches));
  use(system.matches);
  return node;
}

/** Returns the bar, and `list(main)`, which fills it with the labelled parts of `main`. */
export function topBar() {
  const nav = el("nav", { "aria-label": "Sections" });
  const mark = ["input", "host_ops", "device_ops"].map((row) => el("i.paint", { "data-row": row }));
  const node = el("header.top", el("div", el("b.brand", mark, "stepbench"), nav, themeButton()));
  // Buttons, not links: in a notebook's frame, a link to "#part" would load the notebook itself.
  const entry = (part) => button(part.dataset.label, () => reveal(part));
  const list = (main) => setChildren(nav, [...main.querySelectorAll("[data-label]")].map(entry));
  return { node, list };
}

export function titleBlock(result) {
  const parameters = Object.entries(result.parameters).filter(([, value]) => value !== "");
  const when = result.created.replace("T", " ").replace(/:\d\dZ$/, " UTC");
  const context = [
    `bench ${result.kind}`,
    when,
    result.git && `commit ${result.git.commit.slice(0, 10)}${result.git.dirty ? ", dirty" : ""}`,
    result.machine?.cpu,
    `stepbench ${result.version}`,
  ];
  return el(
    "div.title",
    { "data-label": "Summary", tabindex: -1 },
    el(
      "div.name",
      el("h1", result.name),
      parameters.map(([name, value]) => chip(`${name} `, el("b", String(value)))),
    ),
    el("p.note", context.filter(Boolean).join(" · ")),
    el("p.notes", result.notes.join(" · ")),
    !result.complete &&
      el("p.notice.alarm", { role: "alert" }, `Incomplete: ${result.error || result.stop_reason}`),
  );
}
