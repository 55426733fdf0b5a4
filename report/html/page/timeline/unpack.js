// Reads what report/html/timeline_data.cpp packed, in the same order.

function fromBase64(text) {
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(text);
  const letters = atob(text);
  const decoded = new Uint8Array(letters.length);
  for (let i = 0; i < decoded.length; i++) decoded[i] = letters.charCodeAt(i);
  return decoded;
}

async function inflate(deflated) {
  const stream = new Response(deflated).body.pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

// Fills `column` with zigzag varints from `start` on, and returns where they end. Shifts are faster,
// but times may need more than their 32 bits.
function readVarints(packed, start, column) {
  let at = start;
  for (let i = 0; i < column.length; i++) {
    let byte = packed[at++];
    let low = byte & 127;
    for (let shift = 7; byte > 127 && shift < 28; shift += 7) {
      byte = packed[at++];
      low |= (byte & 127) << shift;
    }
    column[i] = (low >> 1) ^ -(low & 1);
    for (let scale = 2 ** 27; byte > 127; scale *= 128) {
      byte = packed[at++];
      column[i] += (byte & 127) * (low & 1 ? -scale : scale);
    }
  }
  return at;
}

// Turns gaps and lengths into starts and ends.
function placeSlices(start, end) {
  let now = 0;
  for (let i = 0; i < start.length; i++) {
    start[i] += now;
    now = start[i] + end[i];
    end[i] = now;
  }
}

function runningTotal(column) {
  for (let i = 1; i < column.length; i++) column[i] += column[i - 1];
  return column;
}

export async function unpack(data) {
  const packed = await inflate(fromBase64(data.packed));
  let at = 0;
  const read = (length) => {
    const column = new Float64Array(length);
    at = readVarints(packed, at, column);
    return column;
  };
  const lanes = data.lanes.map(({ track, holds, count, valued }, id) => {
    const [start, end, type] = [read(count), read(count), read(count)];
    placeSlices(start, end);
    return { id, track, holds, start, end, type, value: valued ? read(count) : null };
  });
  const [from, length, fromLane, toLane] = [0, 1, 2, 3].map(() => read(data.arrows));
  return {
    lanes,
    arrows: { from: runningTotal(from), length, fromLane, toLane },
    counters: data.counters.map((c) => ({ ...c, time: runningTotal(read(c.values.length)) })),
    types: data.types.map(([name, row, kind]) => ({ name, row, kind })),
  };
}
