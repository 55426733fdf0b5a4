// How far to trust the figures, and where they came from.
import { card, el, facts, figure, note } from "../dom.js";
import { bytes, count, duration, number, percent, words } from "../format.js";

function unknownNote({ category, process, thread, share, left_out: leftOut }) {
  const place = Object.entries({ category, process, thread })
    .filter(([, name]) => name !== "")
    .map(([kind, name]) => `${kind} '${name}'`);
  return note(
    `No rule knows the events of ${place.join(", ") || "no category"}. `,
    `They cover ${percent(share)} of the trace, and were ${leftOut ? "left out" : "read as host ops"}.`,
  );
}

function qualityCard({ quality, device, source, tracing_overhead: overhead }) {
  const counts = Object.entries(quality);
  const tally = (key) => [key, figure(device[key], count, `device.${key}`)];
  if (counts.length === 0 && !device && overhead === null && !source) return null;
  return card(
    { id: "quality", title: "Data quality" },
    counts.every(([, n]) => n === 0) && note("Nothing was dropped, repaired or skipped."),
    facts([
      ...counts.map(([name, n]) => [
        words(name),
        el(n === 0 ? "span" : "b.warning", figure(n, count, `quality.${name}`)),
      ]),
      overhead !== null && ["tracing overhead", figure(overhead, percent, "tracing_overhead")],
      ...(device ? ["kernels", "copies", "memsets"].map(tally) : []),
      device && ["device busy", figure(device.busy_ns, duration, "device.busy_ns")],
    ]),
    source?.repairs.map(({ line, byte, message }) =>
      note(line !== null && `Line ${count(line)}, `, `byte ${count(byte)}: ${message}`),
    ),
    source?.warnings?.map((warning) => note(`Warning: ${warning}`)),
    source?.unknown?.map(unknownNote),
    source?.explained?.map(({ name, is, rules }) => note(`'${name}' is ${is}. `, rules.join("; "))),
  );
}

function settingsCard({ parameters, settings, source, set_up_ns: setUp, stop_reason: reason }) {
  const given = [...Object.entries(parameters), ...Object.entries(settings)];
  if (source) {
    given.push(
      [source.format === "record" ? "command" : "file", source.path],
      ["format", source.format],
      ["size", source.bytes > 0 ? bytes(source.bytes) : ""],
      ["steps from", words(source.steps_from)],
    );
  }
  if (given.length === 0) return null;
  return card(
    { id: "settings", title: "Settings" },
    facts([
      ...given.map(([name, value]) => value !== "" && [name, String(value)]),
      setUp !== null && ["set-up took", figure(setUp, duration, "set_up_ns")],
      reason && ["stopped by", words(reason)],
    ]),
  );
}

function machineCard({ machine }) {
  const heading = { id: "machine", title: "Machine" };
  if (!machine) return card(heading, note("The times were measured elsewhere."));
  const known = (name, value, format = String) => Boolean(value) && [name, format(value)];
  return card(
    heading,
    facts([
      known("host", machine.host),
      known("CPU", machine.cpu),
      known("CPUs", machine.cpus, (n) => `${n}, ${machine.architecture}`),
      known("CPU quota", machine.cpu_quota, number),
      known("governor", machine.governor),
      known("last-level cache", machine.last_level_cache_bytes, bytes),
      known("memory", machine.memory_bytes, bytes),
      known("OS", machine.os),
      known("kernel", machine.kernel),
      known("compiler", machine.compiler),
      ["optimised", machine.optimized ? "yes" : el("b.warning", "no")],
      known("clock read", machine.clock_cost_ns, duration),
      machine.other_load !== null && ["other load", `${machine.other_load.toFixed(2)} CPUs`],
    ]),
  );
}

export function contextCards({ result }) {
  return el(
    "div.columns",
    { "data-label": "Details", tabindex: -1 },
    qualityCard(result),
    settingsCard(result),
    machineCard(result),
  );
}
