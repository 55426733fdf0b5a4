#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "stepbench/ledger/segments.hpp"
#include "stepbench/trace/trace_index.hpp"

namespace stepbench::collect {

using OpId = std::uint32_t;

/// Which op each thread works for at each instant of the steps. That is the thread's own innermost
/// op or, if it is in none, the op that the step is in. So a pool's threads, which record no spans,
/// count for the op that they help with.
class OpTimeline {
 public:
  struct Stretch {
    Ns start_ns = 0;
    Ns end_ns = 0;
    OpId op = 0;
  };
  using Stretches = std::vector<Stretch>;

  OpTimeline(const TraceIndex& index, std::span<const Step> steps);

  const Trace& trace() const { return trace_; }

  /// Indexed by OpId. The first name stands for the time outside every op.
  const std::vector<std::string>& names() const { return names_; }
  Category category(OpId op) const { return categories_[op]; }
  /// When any thread was in the op, without its children. Each segment is a call, or the part of a
  /// call between two children.
  const Segments& calls(OpId op) const { return calls_[op]; }
  /// The same with the ops nested inside it.
  const Segments& whole_calls(OpId op) const { return whole_calls_[op]; }
  std::size_t call_at(OpId op, Ns time) const;
  const Segments& stepping() const { return stepping_; }
  bool runs_steps(std::int64_t thread) const;

  std::optional<OpId> op_at(std::int64_t thread, Ns time) const;

  /// Calls `visit(stretch, whether the op is the thread's own)`, in order, within the interval.
  void for_each(std::int64_t thread, Ns start_ns, Ns end_ns,
                const std::function<void(const Stretch&, bool)>& visit) const;

 private:
  struct Thread {
    Stretches own;
    TrackRole role = TrackRole::worker;
  };

  const Trace& trace_;
  std::vector<std::string> names_;
  std::vector<Category> categories_{Category::unattributed};
  std::vector<Segments> calls_;
  std::vector<Segments> whole_calls_;
  Segments stepping_;
  Stretches of_step_;
  std::unordered_map<std::int64_t, Thread> threads_;
};

}  // namespace stepbench::collect
