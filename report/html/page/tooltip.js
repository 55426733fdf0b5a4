import { el, setChildren } from "./dom.js";

let tooltip = null;

/** Shows `content` beside a point of the window, on whichever side has room. */
export function showTooltip(x, y, ...content) {
  tooltip ??= document.body.appendChild(el("div.tooltip", { role: "tooltip" }));
  setChildren(tooltip, content).hidden = false;
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const left = x + 14 + width < innerWidth - 16 ? x + 14 : Math.max(x - 14 - width, 0);
  const top = Math.max(Math.min(y + 14, innerHeight - height - 8), 0);
  tooltip.style.translate = `${left}px ${top}px`;
}

export function hideTooltip() {
  if (tooltip) tooltip.hidden = true;
}

/** The listeners that give an element a tooltip. `content` makes it when it is needed. */
export function withTooltip(content) {
  return {
    pointermove: (event) => showTooltip(event.clientX, event.clientY, content()),
    pointerleave: hideTooltip,
  };
}
