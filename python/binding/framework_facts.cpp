#include "framework_facts.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "stepbench/support/text.hpp"
#include "stepbench/trace/conventions.hpp"
#include "stepbench/trace/trace_index.hpp"

namespace stepbench::python {
namespace {

using LayerNames = std::set<std::string>;

// "dense" for "dense_1", if there is such a layer.
std::optional<std::string> numbered_layer(const std::string& part, const LayerNames& layers) {
  const std::size_t mark = part.find_last_not_of("0123456789");
  const bool numbered = mark < part.size() - 1 && part[mark] == '_';
  return numbered && layers.contains(part.substr(0, mark)) ? std::optional{part.substr(0, mark)}
                                                           : std::nullopt;
}

// Some versions of Keras number every scope, and others only a layer's second call. So "dense_1"
// may be the layer of that name, or "dense". The scopes that can be read only one way decide.
bool numbers_every_scope(const LayerNames& layers, const Trace& trace) {
  std::int64_t votes = 0;
  for (NameId id = 0; id < trace.names.size(); ++id) {
    const std::string& name = trace.names[id];
    if (name.find('/') == name.npos) continue;
    for (const std::string& part : split(name.substr(0, name.rfind('/')), '/'))
      votes += (numbered_layer(part, layers) ? 1 : 0) - (layers.contains(part) ? 1 : 0);
  }
  return votes > 0;
}

std::string with_layer_names(const std::string& scope, const LayerNames& layers,
                             bool all_numbered) {
  std::vector<std::string> parts = split(scope, '/');
  for (std::string& part : parts) {
    if (all_numbered || !layers.contains(part)) part = numbered_layer(part, layers).value_or(part);
  }
  return join(parts, "/");
}

void raise_tensor_bytes(double final_bytes, Trace& trace) {
  const NameId counted = trace.names.intern(conventions::new_host_tensor_bytes);
  const NameId whole = trace.names.intern(conventions::host_tensor_bytes);
  const auto last = std::ranges::find(trace.counters.rbegin(), trace.counters.rend(), counted,
                                      &CounterSample::name);
  if (last == trace.counters.rend()) return;
  const double older_bytes = final_bytes - last->value;
  for (CounterSample& sample : trace.counters) {
    if (sample.name == counted)
      sample = {sample.time_ns, whole, std::max(sample.value + older_bytes, 0.0)};
  }
}

// Every allocation has a sample. A step's highest, and those that differ by 1% remain.
void thin_tensor_bytes(std::string_view counter, Trace& trace) {
  const NameId name = trace.names.intern(counter);
  std::map<const Step*, CounterSample> highest;
  for (const CounterSample& sample : trace.counters) {
    if (sample.name != name) continue;
    CounterSample& peak = highest[step_at(trace.steps, sample.time_ns)];
    if (sample.value > peak.value) peak = sample;
  }
  std::vector<CounterSample> kept;
  double level = 0;
  for (const CounterSample& sample : trace.counters) {
    if (sample.name == name) {
      const bool peak = highest[step_at(trace.steps, sample.time_ns)].time_ns == sample.time_ns;
      if (!peak && std::abs(sample.value - level) < 0.01 * level) continue;
      level = sample.value;
    }
    kept.push_back(sample);
  }
  trace.counters = std::move(kept);
}

}  // namespace

void name_keras_scopes(const std::set<std::string>& layers, Trace& trace) {
  if (layers.empty()) return;
  const bool all_numbered = numbers_every_scope(layers, trace);
  std::map<std::pair<NameId, DetailId>, DetailId> renamed;
  for (Event& event : trace.events) {
    const auto [entry, added] =
        renamed.try_emplace({event.name, DetailId{event.detail}}, DetailId{event.detail});
    if (added && trace.details.size() < max_op_details) {
      const OpDetail* old = trace.detail_of(event);
      OpDetail detail =
          old != nullptr ? *old : OpDetail{trace.names.intern(""), trace.names.intern("")};
      const std::string& scope = trace.names[detail.scope.value_or(event.name)];
      if (scope.find('/') == std::string::npos || scope.find(' ') != std::string::npos) continue;
      detail.scope = trace.names.intern(with_layer_names(scope, layers, all_numbered));
      trace.details.push_back(detail);
      entry->second = static_cast<DetailId>(trace.details.size());
    }
    event.set_detail(entry->second);
  }
}

void add_pass_counters(const std::map<std::string, double>& counters, Trace& trace) {
  if (trace.steps.empty()) return;
  for (const auto& [name, value] : counters) {
    if (name == conventions::host_tensor_bytes) {
      raise_tensor_bytes(value, trace);
    } else {
      trace.counters.push_back({trace.steps.back().start_ns, trace.names.intern(name), value});
    }
  }
  thin_tensor_bytes(conventions::host_tensor_bytes, trace);
  thin_tensor_bytes(conventions::device_tensor_bytes, trace);
}

}  // namespace stepbench::python
