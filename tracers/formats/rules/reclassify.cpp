#include "stepbench/tracers/formats/rules/reclassify.hpp"

#include <map>
#include <optional>
#include <utility>

namespace stepbench::formats {

void reclassify(Trace& trace, const Rules& rules, Explainer& explainer) {
  std::map<std::pair<NameId, bool>, std::optional<Meaning>> known;
  const auto users_meaning = [&](const Event& event) -> const std::optional<Meaning>& {
    const bool on_host = event.kind == EventKind::span;
    const auto [entry, added] = known.try_emplace({event.name, on_host});
    if (!added) return entry->second;
    const std::string& name = trace.names[event.name];
    // Only `name` rules are asked about an event of this origin.
    const Meaning meaning = on_host ? host_meaning(name, Origin::compilation, rules)
                                    : device_meaning(name, Origin::kernel, rules);
    if (rules.is_users(meaning.rule) && !meaning.feeds_input) entry->second = meaning;
    return entry->second;
  };

  std::size_t kept = 0;
  for (Event event : trace.events) {
    Meaning meaning{trace.names[event.name], event.category, event.kind};
    if (event.kind != EventKind::off_cpu) meaning = users_meaning(event).value_or(meaning);
    meaning.is_step = false;
    if (explainer.active()) explainer.note(meaning.name, meaning, {meaning.rule});
    event.category = meaning.category;
    event.kind = meaning.kind;
    if (meaning.keep) trace.events[kept++] = event;
  }
  trace.events.resize(kept);
}

}  // namespace stepbench::formats
