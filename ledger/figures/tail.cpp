#include "stepbench/ledger/figures/tail.hpp"

#include <algorithm>
#include <map>

#include "stepbench/ledger/op_table.hpp"

namespace stepbench {
namespace {

struct Timed {
  Step step;
  Ns queueing_ns = 0;
  Ns lateness_ns = 0;

  Ns latency_ns() const { return queueing_ns + lateness_ns + step.wall_ns(); }
};

using Causes = std::map<std::pair<std::string, std::string>, TailCause>;

// Adds the group's mean amounts to each cause's `typical` or `slow` member, and returns its mean
// latency.
double add_group(const TraceIndex& index, std::span<const Timed> group, double TailCause::* side,
                 Causes& causes) {
  const Trace& trace = index.trace();
  const auto count = static_cast<double>(group.size());
  const auto add = [&](const std::string& kind, const std::string& name, std::int64_t amount) {
    causes.try_emplace({kind, name}, TailCause{kind, name}).first->second.*side +=
        static_cast<double>(amount) / count;
  };
  double latency_ns = 0;
  std::map<TrackId, std::vector<Step>> by_track;
  for (const Timed& query : group) {
    const OsUsage os = query.step.os.value_or(OsUsage{});
    add("queueing", "queueing", query.queueing_ns);
    add("lateness", "the load generator's lateness", query.lateness_ns);
    add("preemption", "preemption", std::min(os.preempted_ns, query.step.wall_ns()));
    add("page_faults", "page faults", os.minor_faults + os.major_faults);
    add("no_op", "time outside any op", query.step.wall_ns());
    latency_ns += static_cast<double>(query.latency_ns()) / count;
    by_track[query.step.track].push_back(query.step);
  }
  // A track at a time, since other workers' queries run at the same moment.
  for (auto& [track, steps] : by_track) {
    std::ranges::sort(steps, {}, &Step::start_ns);
    std::vector<TrackId> own;
    for (TrackId id = 0; id < trace.tracks.size(); ++id) {
      const TrackRole role = trace.tracks[id].role;
      if (id == track || (role == TrackRole::device && by_track.size() == 1)) own.push_back(id);
    }
    for (const Op& op : op_table(index, steps, own)) {
      if (op.category == Category::group) continue;
      add("op", op.name, op.self_ns);
      add("no_op", "time outside any op", -op.self_ns);
    }
  }
  return latency_ns;
}

// An op that was preempted looks slow through no fault of its own, so take that time back out.
void take_preemption_out_of_ops(Causes& causes) {
  const auto in_step = [](const TailCause& cause) {
    return (cause.kind == "op" || cause.kind == "no_op") && cause.slow > cause.typical;
  };
  double excess = 0;
  for (const auto& [key, cause] : causes) excess += in_step(cause) ? cause.slow - cause.typical : 0;
  const TailCause& preemption = causes.at({"preemption", "preemption"});
  const double kept =
      excess > 0 ? std::clamp(1 - (preemption.slow - preemption.typical) / excess, 0.0, 1.0) : 1;
  for (auto& [key, cause] : causes) {
    if (in_step(cause)) cause.slow = cause.typical + (cause.slow - cause.typical) * kept;
  }
}

}  // namespace

std::optional<Tail> explain_tail(const TraceIndex& index, Phase phase,
                                 std::span<const Query> queries) {
  std::vector<Timed> all;
  for (const Step& step : index.trace().steps) {
    if (step.phase != phase) continue;
    Timed& timed = all.emplace_back(Timed{step});
    const auto query = std::ranges::lower_bound(queries, step.index, {}, &Query::index);
    if (query == queries.end()) continue;
    timed.queueing_ns = query->ready_ns - query->arrival_ns;
    timed.lateness_ns = query->start_ns - query->ready_ns;
  }
  if (all.size() < 20) return std::nullopt;
  std::ranges::sort(all, {}, &Timed::latency_ns);

  const auto slow = std::span{all}.last((all.size() + 99) / 100);
  Causes causes;
  Tail tail{
      .queries = std::ssize(slow),
      .typical_ns = add_group(index, std::span{all}.subspan(all.size() * 2 / 5, all.size() / 5),
                              &TailCause::typical, causes),
      .slow_ns = add_group(index, slow, &TailCause::slow, causes)};
  take_preemption_out_of_ops(causes);

  // Page faults are a count, and their time is already in the ops. To rank them, assume 1 µs each.
  const auto excess_ns = [](const TailCause& cause) {
    return (cause.slow - cause.typical) * (cause.kind == "page_faults" ? 1000 : 1);
  };
  for (const auto& [key, cause] : causes) {
    if (excess_ns(cause) > 0.1 * (tail.slow_ns - tail.typical_ns)) tail.causes.push_back(cause);
  }
  std::ranges::stable_sort(tail.causes, std::greater{}, excess_ns);
  return tail;
}

}  // namespace stepbench
