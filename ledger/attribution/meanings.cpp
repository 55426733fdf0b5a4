#include "stepbench/ledger/attribution/meanings.hpp"

#include "stepbench/ledger/attribution/scope_path.hpp"
#include "stepbench/ledger/breakdown/cells.hpp"
#include "stepbench/trace/conventions.hpp"

namespace stepbench::attribution {
namespace {

using Kind = Meaning::Kind;

std::optional<Meaning> marker_meaning(std::string_view name) {
  if (name.starts_with(conventions::layer) && name.ends_with(')')) {
    const std::string_view rest = name.substr(conventions::layer.size());
    const std::size_t open = rest.rfind(" (");
    if (open == rest.npos) return std::nullopt;
    return Meaning{Kind::layer, rest.substr(0, open),
                   rest.substr(open + 2, rest.size() - open - 3)};
  }
  if (constexpr std::string_view module = "nn.Module: "; name.starts_with(module)) {
    const std::string_view instance = name.substr(module.size());
    return Meaning{
        .kind = Kind::module, .type = instance.substr(0, instance.rfind('_')), .stage = true};
  }
  if (name.starts_with("Torch-Compiled Region")) return Meaning{Kind::region};
  if (name.starts_with(conventions::sync)) return Meaning{Kind::sync};
  return name == conventions::token ? std::optional{Meaning{Kind::token}} : std::nullopt;
}

Meaning meaning_of(std::string_view name, Category category, bool light) {
  if (category == Category::group) {
    if (const auto marker = marker_meaning(name)) return *marker;
  }
  Meaning meaning;
  meaning.stage = !any_match(rules::whole_fetches, name) &&
                  (light || category == Category::input || any_match(rules::fetch_stages, name));
  if (name.find(".py(") != name.npos || name.starts_with("<built-in") ||
      name.starts_with("<ipython")) {
    meaning.kind = Kind::frame;
    return meaning;
  }
  const bool op = category >= Category::host_ops && category <= Category::collective;
  if (light && (op || category == Category::group)) meaning.kind = Kind::span;
  meaning.phase = first_match(rules::framework_phases, name);
  if (!meaning.phase && (light || category == Category::group)) meaning.phase = phase_named(name);
  // An op of that name may well decode images.
  if (meaning.phase == StepPhase::decode && category != Category::group) meaning.phase.reset();
  if (!op || light) return meaning;
  meaning.scoped =
      name.find('/') != name.npos && (name.find(' ') == name.npos || name.starts_with("fused /"));
  const bool computes = category <= Category::device_ops || name.starts_with("aten::");
  if (computes && meaning.phase != StepPhase::backward) meaning.family = family_of_op(name);
  return meaning;
}

}  // namespace

std::vector<Meaning> meanings_of(const Trace& trace, bool own) {
  const std::vector<bool> light =
      own ? breakdown::light_names(trace) : std::vector<bool>(trace.names.size());
  std::vector<Meaning> meanings(trace.names.size());
  std::vector<std::uint8_t> seen(trace.names.size());
  for (const Event& event : trace.events) {
    Meaning& meaning = meanings[event.name];
    // XLA names a launch after its kernel, whose meaning then counts.
    const std::uint8_t rank = event.kind == EventKind::span ? 1 : 2;
    if (seen[event.name] >= rank || event.kind == EventKind::off_cpu) continue;
    seen[event.name] = rank;
    meaning = meaning_of(trace.names[event.name], event.category, light[event.name]);
    if (event.kind == EventKind::kernel) meaning.family = family_of_kernel(trace.names[event.name]);
  }
  return meanings;
}

}  // namespace stepbench::attribution
