#pragma once

#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "stepbench/trace/trace.hpp"
#include "stepbench/tracers/formats/finishing.hpp"

namespace stepbench::formats {

/// XLA's CPU runtime may hand an op to a thread pool that records nothing. The op's own event then
/// covers only the hand-over, and an event "end: NAME" marks where the work ended.
class AsyncOps {
 public:
  /// Notes the event if it is such a mark. `names` is the table that `name` is in.
  void note(NameId name, Ns time_ns, Names& names);

  /// Lengthens the trace's last event, an op called `name`, to its mark. If that is later, the op
  /// moves to a track beside its thread's, since the thread went on to other work.
  void extend_last(NameId name, Ns base_ns, Trace& trace, std::vector<ThreadFacts>& facts);

  /// The thread that finishes such an op first runs the ops that follow it, and only then writes
  /// the mark. This moves each op's end back to where that run began. Call it once all events are
  /// added.
  void cut_off_successors(Trace& trace) const;

 private:
  struct Ends {
    std::vector<Ns> times_ns{};
    std::vector<bool> taken{};
  };
  struct Beside {
    TrackId track;
    Ns busy_until_ns;
  };

  std::optional<Ns> take_end(NameId name, Ns from_ns);

  std::vector<std::optional<NameId>> op_of_mark_;  // by name, for those seen so far
  std::unordered_map<NameId, Ends> ends_;
  std::map<TrackId, std::vector<Beside>> besides_;
  std::vector<EventIndex> extended_;
};

}  // namespace stepbench::formats
