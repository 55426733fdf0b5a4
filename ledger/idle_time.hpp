#pragma once

#include <limits>
#include <memory>

#include "stepbench/ledger/stalls.hpp"

namespace stepbench {

class IdleCauses;

/// Sums the time in which no device is busy, by what the host is doing then.
class IdleTime {
 public:
  explicit IdleTime(const TraceIndex& index);
  IdleTime(const IdleTime&) = delete;
  IdleTime& operator=(const IdleTime&) = delete;
  ~IdleTime();

  /// Takes `Partition::with_owners` of each step, or of each slice of it, in order.
  void add(const Segments& parts, const Step& step);
  /// `ledger` says which rows were measured.
  void finish(const Ledger& ledger, DeviceDiagnosis& into);

 private:
  std::unique_ptr<IdleCauses> causes_;
  Stalls stalls_;
  Ledger idle_ns_;
  Segments batch_;  // that `causes_` has not seen yet
  Ns reached_ns_ = std::numeric_limits<Ns>::min();
};

}  // namespace stepbench
