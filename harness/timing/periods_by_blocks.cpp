#include <utility>

#include "stepbench/harness/timing/block_shares.hpp"
#include "stepbench/harness/timing/periods.hpp"

namespace stepbench {
namespace {

class PeriodsByBlocks final : public Periods {
 public:
  PeriodsByBlocks(StepTimer& timer, std::function<void()> wait)
      : timer_{timer}, wait_{std::move(wait)} {}

  void restart() override {}
  void mark() override {}

  void wait(std::size_t /*steps*/) override {
    const Ns start = timer_.now();
    wait_for_block(1);
    last_wait_ns_ = timer_.now() - start;
  }

  void add(const Step& step) override {
    if (open_.steps++ == 0) start_ns_ = end_ns_ = step.start_ns;
    open_.upkeep_ns += step.start_ns - end_ns_;
    open_.host_ns += step.wall_ns() - last_wait_ns_.value_or(0);
    end_ns_ = step.end_ns;
    if (std::exchange(last_wait_ns_, std::nullopt)) close(end_ns_);
  }

  void finish() override {
    if (open_.steps > 0) {
      open_.upkeep_ns += timer_.now() - end_ns_;
      timer_.supervise(0, [&] { wait_for_block(0); });
      close(timer_.now());
    }
    share({});
  }

 private:
  void wait_for_block(std::int64_t running_steps) {
    timer_.allow_for(open_.steps + running_steps);
    wait_();
    timer_.gpu().wait();
  }

  // A single step waits for the block after it, whose period it shares.
  void close(Ns end_ns) {
    TimedBlock block = std::exchange(open_, {});
    block.wall_ns = end_ns - start_ns_;
    if (block.steps > 1) return share(block);
    share({});
    single_ = block;
  }

  void share(const TimedBlock& block) {
    const std::int64_t steps = single_.steps + block.steps;
    const double total_ns = shares_.total_ns(std::exchange(single_, {}), block);
    for (std::int64_t i = 0; i < steps; ++i) deliver(total_ns / static_cast<double>(steps));
  }

  StepTimer& timer_;
  std::function<void()> wait_;
  BlockShares shares_;
  TimedBlock single_;
  TimedBlock open_;
  Ns start_ns_ = 0;
  Ns end_ns_ = 0;
  std::optional<Ns> last_wait_ns_;  // within the running step
};

}  // namespace

std::unique_ptr<Periods> periods_by_blocks(StepTimer& timer, std::function<void()> wait) {
  return std::make_unique<PeriodsByBlocks>(timer, std::move(wait));
}

}  // namespace stepbench
