// Looking things up in lanes, whose slices are disjoint and in order. A slice is {lane, index}.

/** The first index at which `sorted` is above `value`. */
export function firstAbove(sorted, value, from = 0) {
  let low = from;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] > value) high = middle;
    else low = middle + 1;
  }
  return low;
}

export function sliceSpan({ lane, index }) {
  return [lane.start[index], lane.end[index]];
}

export function sliceName(model, lane, index) {
  const { name, kind } = model.types[lane.type[index]];
  return kind === "step" ? `${name} ${lane.value?.[index] ?? 0}` : name;
}

/** The slice that covers `time`, or else the nearest one within `reach`. */
export function sliceNear(lane, time, reach = Infinity) {
  const next = firstAbove(lane.end, time);
  const after = next < lane.end.length ? Math.max(lane.start[next] - time, 0) : Infinity;
  const before = next > 0 ? time - lane.end[next - 1] : Infinity;
  if (Math.min(after, before) > reach) return null;
  return { lane, index: after <= before ? next : next - 1 };
}

/** The indices of the arrows that start or end in a slice. */
export function arrowsOf({ arrows }, slice) {
  const [start, end] = sliceSpan(slice);
  const { id } = slice.lane;
  const inside = (time) => sliceNear(slice.lane, time).index === slice.index;
  const found = [];
  for (let i = 0; i < arrows.from.length; i++) {
    const from = arrows.from[i];
    const to = from + arrows.length[i];
    const leaves = arrows.fromLane[i] === id && start <= from && from <= end && inside(from);
    const arrives = arrows.toLane[i] === id && start <= to && to <= end && inside(to);
    if (leaves || arrives) found.push({ arrow: i, leaves });
  }
  return found;
}

/** The count and the time within [from, to) of each type of slice, the most time first. */
export function sumRange(model, lanes, from, to) {
  const sums = new Map();
  for (const { start, end, type } of lanes) {
    for (let i = firstAbove(end, from); i < start.length && start[i] < to; i++) {
      if (!sums.has(type[i])) sums.set(type[i], { ...model.types[type[i]], calls: 0, ns: 0 });
      const sum = sums.get(type[i]);
      sum.calls += 1;
      sum.ns += Math.min(end[i], to) - Math.max(start[i], from);
    }
  }
  return [...sums.values()].sort((a, b) => b.ns - a.ns);
}

/** Which types have `query` in their name, and their slices in order of time. */
export function searchSlices(model, query) {
  const wanted = query.toLowerCase();
  const types = model.types.map(
    ({ name, kind }) => kind !== "ledger" && name.toLowerCase().includes(wanted),
  );
  const slices = [];
  for (const lane of model.lanes) {
    lane.type.forEach((type, index) => {
      if (types[type]) slices.push({ lane, index });
    });
  }
  slices.sort((a, b) => a.lane.start[a.index] - b.lane.start[b.index]);
  return { types, slices, at: -1 };
}
