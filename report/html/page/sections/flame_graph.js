// A tree with its root on top. A box is as wide as its node's `size`.
import { button, el, note, setChildren } from "../dom.js";
import { percent, plural } from "../format.js";
import { hideTooltip, withTooltip } from "../tooltip.js";

const FLAME_ROW_PX = 20;
const NARROWEST_FLAME = 0.003;

function stackTree({ stacks, frames }) {
  const root = { name: "all ops", size: 0, children: new Map(), parent: null };
  for (const stack of stacks) {
    let node = root;
    root.size += stack.samples;
    for (const frame of stack.frames) {
      if (!node.children.has(frame)) {
        const child = { name: frames[frame], size: 0, children: new Map(), parent: node };
        node.children.set(frame, child);
      }
      node = node.children.get(frame);
      node.size += stack.samples;
    }
  }
  return root;
}

/** Sampled stacks, with the ops on top and their callees below. */
export function flameGraph(collected) {
  if (collected.stacks.length === 0) return null;
  const root = stackTree(collected);
  const share = (node) => `${plural(node.size, "sample")}, ${percent(node.size / root.size)}`;
  return flameBoxes(root, share);
}

/** `sizeText(node)` says how large a node is. */
export function flameBoxes(root, sizeText) {
  const graph = el("div.flames", { role: "group", "aria-label": "Flame graph" });

  function box(node, depth, left, width) {
    const kind = depth < 2 ? "op" : node.children.size === 0 ? "leaf" : "";
    const share = sizeText(node);
    return button(node.name, () => zoom(node, true), {
      class: `flame ${kind}`,
      style: `top:${depth * FLAME_ROW_PX}px;left:${left * 100}%;width:${width * 100}%`,
      "aria-label": `${node.name}: ${share}`,
      ...withTooltip(() => [el("strong", node.title ?? node.name), el("div", share)]),
    });
  }

  function zoom(focus, moveFocus) {
    const path = [];
    for (let node = focus.parent; node; node = node.parent) path.unshift(node);
    const boxes = path.map((node, depth) => box(node, depth, 0, 1));
    let deepest = 0;
    const place = (node, depth, left) => {
      const width = node.size / focus.size;
      if (width < NARROWEST_FLAME) return;
      boxes.push(box(node, depth, left, width));
      deepest = Math.max(deepest, depth);
      let at = left;
      for (const child of [...node.children.values()].sort((a, b) => b.size - a.size)) {
        place(child, depth + 1, at);
        at += child.size / focus.size;
      }
    };
    place(focus, path.length, 0);
    setChildren(graph, boxes).style.height = `${(deepest + 1) * FLAME_ROW_PX}px`;
    hideTooltip();
    if (moveFocus) boxes[path.length].focus({ preventScroll: true });
  }

  zoom(root, false);
  return [el("div.flame-window", graph), note("Click a box to zoom in, or one above to zoom out.")];
}
