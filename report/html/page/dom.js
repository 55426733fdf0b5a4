// Builds elements. A string always becomes a text node, so no name is ever read as markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== null && value !== undefined) node.setAttribute(name, value);
  }
  return setChildren(node, children);
}

/** Replaces the node's children. They may be nested lists; false, null and "" are skipped. */
export function setChildren(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

/** el("p.note", {title: "t", click: handler}, children...). The attributes may be left out. */
export function el(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length > 0) node.className = classes.join(" ");
  return fill(node, rest[0]?.constructor === Object ? rest.shift() : {}, rest);
}

export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** A figure as formatted text that carries its exact value, and its key where it has one. */
export function figure(value, format, key) {
  if (value === null || value === undefined) return el("span.faint", "–");
  return el("data", { value, "data-key": key }, format(value));
}

/** A card with a heading. One with a `label` gets a place in the navigation. */
export function card({ id, title, label, aside }, ...children) {
  return el(
    "section.card",
    { id, "data-label": label, "aria-label": title, tabindex: -1 },
    el("header", el("h2", title), aside && el("div.aside", aside)),
    children,
  );
}

export function chip(...children) {
  return el("span.chip", children);
}

/** A name that may be very long, cut short in its cell. With `click`, it is a button. */
export function longName(text, click) {
  return click
    ? button(text, click, { class: "link", title: text })
    : el("span", { title: text }, text);
}

export function note(...children) {
  return el("p.note", children);
}

/** Pairs of a name and its value. A pair that is false is skipped. */
export function facts(pairs, kind = "facts") {
  const items = pairs.filter(Boolean);
  return el(
    `dl.${kind}`,
    items.map(([name, value]) => el("div", el("dt", name), el("dd", value))),
  );
}

/** A column is [heading, class]; a row is a list of cells, the first of which names it. */
export function table(columns, rows) {
  const heads = columns.map(([text, kind]) => el("th", { scope: "col", class: kind }, text));
  const line = (cells) =>
    el(
      "tr",
      cells.map((cell, i) => el(i === 0 ? "th" : "td", { class: columns[i][1] }, cell)),
    );
  return el("div.scroll", el("table", el("thead", el("tr", heads)), el("tbody", rows.map(line))));
}

export function button(text, click, attributes = {}) {
  return el("button", { type: "button", click, ...attributes }, text);
}

export function reveal(node, focus = node) {
  node.scrollIntoView({ block: "start" });
  focus.focus({ preventScroll: true });
}

/** Calls `draw(width)` before the node is first painted, and whenever its width changes. */
export function onWidth(node, draw) {
  let drawn = 0;
  new ResizeObserver(([entry]) => {
    const width = Math.floor(entry.contentRect.width);
    if (width === drawn || width === 0) return;
    drawn = width;
    draw(width);
  }).observe(node);
  return node;
}
