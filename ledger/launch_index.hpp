#pragma once

#include <optional>
#include <span>
#include <vector>

#include "stepbench/ledger/partition.hpp"
#include "stepbench/result/diagnosis.hpp"

namespace stepbench {

/// Ties device work to the call that launched it, and each call to the op that made it.
class LaunchIndex {
 public:
  /// Packed, as a large trace has millions.
  struct Call {
    std::uint32_t correlation = 0;
    EventIndex event = 0;
    NameId op_name : 29 = 0;
    bool in_op : 1 = false;
    bool has_device_work : 1 = false;
    bool outlasts_its_work : 1 = false;

    std::optional<NameId> op() const {
      return in_op ? std::optional{NameId{op_name}} : std::nullopt;
    }
  };

  LaunchIndex(const Trace& trace, const std::vector<std::vector<EventIndex>>& order);

  /// Every host event with a correlation, by correlation.
  const std::vector<Call>& calls() const { return calls_; }
  const std::vector<Launch>& launches() const { return launches_; }

 private:
  void add_calls(const Trace& trace, std::span<const EventIndex> order);
  void add_device_work(const Trace& trace);

  std::vector<Call> calls_;
  std::vector<Launch> launches_;
};

MidStepSyncs mid_step_syncs(const Trace& trace, const LaunchIndex& index, const Segments& busy,
                            std::span<const Step> steps);

}  // namespace stepbench
