// The layers as a tree that expands, and as a flame graph.
import { button, card, el, figure, note, setChildren, table } from "../dom.js";
import { duration, number, percent } from "../format.js";
import { meter } from "../rows.js";
import { flameBoxes } from "./flame_graph.js";

const SUMMED = ["forward_ns", "backward_ns", "self_ns", "calls", "flops"];

// Layers with the same `key`, which is "path" or "folded", become one node.
function layerTree(layers, key) {
  const root = { name: "all layers", size: 0, children: new Map(), parent: null };
  const nodes = new Map();
  for (const layer of layers) {
    const path = layer[key];
    const size = layer.forward_ns + layer.backward_ns;
    let node = nodes.get(path);
    if (node) {
      for (const sum of SUMMED) if (layer[sum] !== null) node.layer[sum] += layer[sum];
    } else {
      const dot = path.lastIndexOf(".");
      const parent = (layer.depth > 0 && nodes.get(path.slice(0, Math.max(dot, 0)))) || root;
      const name = path.slice(dot + 1) || "the model";
      node = {
        name,
        title: path || name,
        size: 0,
        children: new Map(),
        parent,
        layer: { ...layer },
      };
      nodes.set(path, node);
      parent.children.set(path, node);
    }
    node.size += size;
    if (node.parent === root) root.size += size;
  }
  return root;
}

function layerRows(parent, depth, stepNs, redraw) {
  return [...parent.children.values()].flatMap((node) => {
    const { layer } = node;
    node.open ??= node.size >= 0.2 * stepNs;
    const toggle = () => {
      node.open = !node.open;
      redraw(node.title);
    };
    const name =
      node.children.size === 0
        ? node.name
        : button(node.name, toggle, { "aria-expanded": node.open, "data-layer": node.title });
    const holds = layer.holds.length > 0 ? `, holds ${layer.holds.join(", ")}` : "";
    const row = [
      el(
        "span.layer-name",
        { title: node.title, style: `padding-left:${14 + depth * 14}px` },
        name,
      ),
      figure(layer.forward_ns, duration),
      figure(layer.backward_ns || null, duration),
      figure(node.size / stepNs, percent),
      meter("host_ops", node.size / stepNs),
      figure(layer.calls, number),
      figure(layer.flops, (flops) => number(flops / 1e9)),
      layer.bound,
      layer.type + holds,
      layer.shapes,
    ];
    return [row, ...(node.open ? layerRows(node, depth + 1, stepNs, redraw) : [])];
  });
}

export function layersCard({ result, ledger }) {
  if (result.layers.length === 0) return null;
  const [tree, flames] = [el("div"), el("div")];
  const columns = [
    ["Layer"],
    ...["Forward", "Backward", "Of step"].map((title) => [title, "num"]),
    ["", "bar"],
    ["Calls", "num"],
    ["GFLOP", "num"],
    ...["Bound", "Type", "Inputs"].map((title) => [title, "faint"]),
  ];
  function show(key) {
    const root = layerTree(result.layers, key);
    const redraw = (focused) => {
      setChildren(tree, table(columns, layerRows(root, 0, ledger.step_ns, redraw)));
      [...tree.querySelectorAll("button")].find((one) => one.dataset.layer === focused)?.focus();
    };
    redraw();
    const size = (node) => `${duration(node.size)}, ${percent(node.size / ledger.step_ns)}`;
    setChildren(flames, flameBoxes(root, size));
  }
  const fold = el("input", {
    type: "checkbox",
    checked: "",
    change: () => show(fold.checked ? "folded" : "path"),
  });
  show("folded");
  return card(
    { id: "layers", title: "Layers", label: "Layers", aside: el("label", fold, " Fold repeats") },
    flames,
    tree,
    note("Times and FLOPs are for one step, and include the layers within."),
  );
}
