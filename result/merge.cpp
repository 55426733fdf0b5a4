#include "stepbench/result/merge.hpp"

#include <compare>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

#include "stepbench/result/step_shares.hpp"
#include "stepbench/stats/between_runs.hpp"

namespace stepbench {
namespace {

template <class T>
struct Part {
  const T* value;
  bool in_ledger;  // see FieldRule::of_ledger
  double weight;   // its share of the samples of those parts
};

template <class T>
using Parts = std::vector<Part<T>>;

template <class T, template <class...> class Template>
constexpr bool is_a = false;
template <template <class...> class Template, class... Arguments>
constexpr bool is_a<Template<Arguments...>, Template> = true;

template <class T>
void add_to(T& sum, const T& more) {
  if constexpr (std::is_same_v<T, Ledger>) {
    accumulate(sum, more);
  } else if constexpr (is_a<T, std::map>) {
    for (const auto& [key, value] : more) sum[key] += value;
  } else {
    sum += more;
  }
}

void add_weighted(double& sum, double more, double weight) { sum += more * weight; }

void add_weighted(Breakdown& sum, const Breakdown& more, double weight) {
  for (const Category row : ledger_rows) {
    if (more[row]) sum[row] = sum[row].value_or(0) + *more[row] * weight;
  }
}

// Compares two elements of a list by their keys.
struct ByKeys {
  template <class T>
  bool operator()(const T* a, const T* b) const {
    std::weak_ordering order = std::weak_ordering::equivalent;
    for_each_field<T>([&]<class Rule>(const char*, auto member, Rule) {
      if constexpr (Rule::merge == Merge::key) {
        if (std::is_eq(order)) order = a->*member <=> b->*member;
      }
    });
    return std::is_lt(order);
  }
};

template <Merge Rule, class T>
T merged(const Parts<T>& parts);

template <class T>
T merged_struct(const Parts<T>& parts) {
  T whole{};
  for_each_field<T>(
      [&]<class Field, class Owner, class Rule>(const char*, Field Owner::* member, Rule) {
        Parts<Field> fields;
        for (const auto& [value, in_ledger, weight] : parts) {
          if (in_ledger || !Rule::of_ledger)
            fields.push_back({&(value->*member), in_ledger, weight});
        }
        if (!fields.empty()) whole.*member = merged<Rule::merge>(fields);
      });
  return whole;
}

template <class T>
std::vector<T> merged_list(const Parts<std::vector<T>>& lists) {
  std::map<const T*, std::size_t, ByKeys> places;
  std::vector<Parts<T>> groups;
  for (const auto& [list, in_ledger, weight] : lists) {
    for (const T& element : *list) {
      const auto [place, added] = places.try_emplace(&element, groups.size());
      if (added) groups.emplace_back();
      groups[place->second].push_back({&element, in_ledger, weight});
    }
  }
  std::vector<T> whole;
  whole.reserve(groups.size());
  for (const Parts<T>& group : groups) whole.push_back(merged_struct(group));
  for_each_field<T>([&]<class Rule>(const char*, auto member, Rule) {
    if constexpr (Rule::merge == Merge::ranked_sum) {
      std::ranges::stable_sort(whole, std::greater{}, member);
    }
  });
  return whole;
}

// The rules that fold one value after another into the first.
template <Merge Rule, class T>
void fold(T& whole, const T& more) {
  if constexpr (Rule == Merge::first_set) {
    if (whole.empty()) whole = more;
  } else if constexpr (Rule == Merge::least) {
    whole = std::min(whole, more);
  } else if constexpr (Rule == Merge::most) {
    whole = std::max(whole, more);
  } else if constexpr (Rule == Merge::append) {
    whole.insert(whole.end(), more.begin(), more.end());
  } else if constexpr (Rule == Merge::unite) {
    for (const auto& element : more) {
      if (std::ranges::count(whole, element) == 0) whole.push_back(element);
    }
  } else {
    add_to(whole, more);
  }
}

template <Merge Rule, class T>
T merged(const Parts<T>& parts) {
  if constexpr (Rule == Merge::first || Rule == Merge::key || Rule == Merge::derived) {
    return *parts.front().value;
  } else if constexpr (is_a<T, std::optional>) {
    Parts<typename T::value_type> present;
    for (const auto& [value, in_ledger, weight] : parts) {
      if (*value) present.push_back({&**value, in_ledger, weight});
    }
    return present.empty() ? T{} : T{merged<Rule>(present)};
  } else if constexpr (Rule == Merge::per_step) {
    T whole{};
    for (const Part<T>& part : parts) add_weighted(whole, *part.value, part.weight);
    return whole;
  } else if constexpr (Rule == Merge::each && is_a<T, std::vector>) {
    return merged_list(parts);
  } else if constexpr (Rule == Merge::each) {
    return merged_struct(parts);
  } else {
    T whole = *parts.front().value;
    for (const Part<T>& part : std::span{parts}.subspan(1)) fold<Rule>(whole, *part.value);
    if constexpr (Rule == Merge::mean) whole /= static_cast<T>(parts.size());
    return whole;
  }
}

// Ledgers can be added up if their steps cover the same number of calls, and all or none come from
// a traced pass.
Parts<Result> parts_of(const std::vector<Result>& runs) {
  const auto same_calls = [&](const Result& run) {
    return run.calls_per_sample == runs.front().calls_per_sample;
  };
  const bool traced = std::ranges::any_of(
      runs, [&](const Result& run) { return same_calls(run) && run.traced_pass; });
  Parts<Result> parts;
  double samples = 0;
  for (const Result& run : runs) {
    const bool in_ledger = same_calls(run) && run.traced_pass.has_value() == traced;
    const bool counts = in_ledger && has_breakdown(run);
    parts.push_back(
        {&run, in_ledger, counts ? std::max(static_cast<double>(run.stats.n), 1e-9) : 0});
    samples += parts.back().weight;
  }
  for (Part<Result>& part : parts) part.weight /= samples > 0 ? samples : 1;
  return parts;
}

// Runs without a ledger still count in the mean, so the breakdown is scaled to it once more.
void derive_breakdown_fields(Result& whole) {
  const double split_ns = total_ns(whole.breakdown_ns);
  if (split_ns <= 0 || whole.stats.n == 0) return;
  const double scale = whole.stats.mean_ns / split_ns;
  for (std::optional<double>& time : whole.breakdown_ns.values) {
    if (time) *time *= scale;
  }
  for (Op& op : whole.ops) op.step_ns *= scale;
  std::ranges::stable_partition(whole.ops,
                                [](const Op& op) { return op.category != Category::group; });
  for (NamedTime& phase : whole.phases) phase.ns *= scale;
  for (Cost& cost : whole.costs) cost.ns *= scale;
  for (Layer& layer : whole.layers) {
    for (double* ns : {&layer.forward_ns, &layer.backward_ns, &layer.self_ns}) *ns *= scale;
  }
  for (SourceLine& line : whole.lines) {
    for (double* ns :
         {&line.ns, &line.python_ns, &line.ops_ns, &line.device_ns, &line.wait_ns, &line.sync_ns})
      *ns *= scale;
  }
  std::ranges::stable_sort(whole.costs, std::greater{}, &Cost::ns);
  std::ranges::stable_sort(whole.lines, std::greater{}, &SourceLine::ns);
  if (whole.critical_path)
    std::ranges::stable_sort(whole.critical_path->parts, std::greater{}, &PathPart::step_ns);
  BreakdownBasis& basis = whole.breakdown_basis;
  if (!basis.replayed_ns) return;
  basis.replay_error = *basis.replayed_ns / split_ns - 1;
  basis.uncertain = std::abs(*basis.replay_error) > uncertain_beyond;
  if (!basis.uncertain) basis.reason.clear();
}

void derive_fields(const std::vector<Result>& runs, Result& whole) {
  static_cast<Outcome&>(whole) = runs.front();
  std::vector<double> medians;
  for (const Result& run : runs) {
    inherit_incompleteness(run, whole);
    if (run.stats.n == 0) continue;
    whole.processes.push_back({run.stats.n, run.stats.median_ns, run.stats.mean_ns});
    medians.push_back(run.stats.median_ns);
  }
  stats::Summary& stats = whole.stats = summary_of(whole);
  if (whole.device_time) whole.device_time->summarize();
  const double scatter = stats.median_ns > 0 ? stats.mad_ns / stats.median_ns : 0;
  if (2 * std::ranges::count_if(runs, drifts) > std::ssize(runs)) {
    stats.median_ci_ns.reset();  // the processes agree only because they ran as many steps
  } else if (const auto interval = stats::long_run_interval(medians, scatter)) {
    stats.median_ci_ns = {std::min(interval->low, stats.median_ns),
                          std::max(interval->high, stats.median_ns)};
    stats.ci_scope = "processes";
  }
  if (whole.throughput) whole.throughput->per_second *= runs.front().stats.mean_ns / stats.mean_ns;
  if (whole.first_call) whole.first_call->over_median = whole.first_call->wall_ns / stats.median_ns;
}

// The predictions are those of the first run. They keep their speed-ups.
void rescale_predictions(Result& whole) {
  if (!whole.baseline_ns || whole.stats.n == 0) return;
  const double scale = whole.stats.mean_ns / *std::exchange(whole.baseline_ns, whole.stats.mean_ns);
  const auto rescale = [&](Prediction& made, double factor) {
    for (double* ns :
         {&made.step_ns, &made.range_ns.low, &made.range_ns.high, &made.gain_ns, &made.changed_ns})
      *ns *= factor;
  };
  for (Prediction& made : whole.what_if) rescale(made, scale);
  for (Finding& finding : whole.findings) {
    if (auto& made = finding.prediction)
      rescale(*made, whole.stats.mean_ns / (made->step_ns + made->gain_ns));
  }
}

}  // namespace

Result merge(std::vector<Result> runs) {
  if (runs.size() == 1) return std::move(runs.front());
  Result whole = merged_struct(parts_of(runs));
  derive_fields(runs, whole);
  derive_breakdown_fields(whole);
  rescale_predictions(whole);
  whole.trace = runs.front().trace;
  return whole;
}

GpuDevice merge(const GpuDevice& device, const GpuDevice& more) {
  return merged_struct<GpuDevice>({{&device, true, 0.5}, {&more, true, 0.5}});
}

}  // namespace stepbench
