#include <deque>

#include "stepbench/harness/timing/periods.hpp"
#include "stepbench/tracers/cupti/marks.hpp"

namespace stepbench {
namespace {

class PeriodsByEvents final : public Periods {
 public:
  explicit PeriodsByEvents(StepTimer& timer) : timer_{timer}, marks_{timer.gpu().contexts()} {}

  void restart() override { add_mark(false); }

  void mark() override {
    streams_ = timer_.gpu().streams().take();
    add_mark(true);
    while (take_mark(false)) {
    }
  }

  void wait(std::size_t steps) override {
    while (unknown_ > steps) {
      timer_.allow_for(1);
      take_mark(true);
    }
  }

  void add(const Step& /*step*/) override {}

  void finish() override {
    timer_.supervise(0, [&] { wait(0); });
  }

 private:
  void add_mark(bool ends_step) {
    const cuda::Contexts& contexts = timer_.gpu().contexts();
    if (streams_.empty() && !cuda::Marks::can_follow_all_streams(contexts)) {
      // This driver has no event for all streams, and this step did not say which it uses.
      if (ends_step) contexts.synchronize();
      streams_ = {contexts.find_stream(nullptr, -1).value()};
    }
    marks_.add(streams_);
    ends_step_.push_back(ends_step);
    unknown_ += ends_step ? 1 : 0;
  }

  bool take_mark(bool wait) {
    const std::optional<double> since_ns = marks_.take(wait);
    if (!since_ns) return false;
    if (ends_step_.front()) {
      deliver(*since_ns);
      --unknown_;
    }
    ends_step_.pop_front();
    return true;
  }

  StepTimer& timer_;
  cuda::Marks marks_;
  cuda::StreamIds streams_ = timer_.gpu().streams().latest();
  std::deque<bool> ends_step_;  // for each pending mark
  std::size_t unknown_ = 0;
};

}  // namespace

std::unique_ptr<Periods> periods_by_events(StepTimer& timer) {
  return std::make_unique<PeriodsByEvents>(timer);
}

}  // namespace stepbench
