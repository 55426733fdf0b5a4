#include "stepbench/harness/compare/turns.hpp"

#include <numeric>
#include <span>

namespace stepbench {

Turns::Turns(Arms& arms, std::uint64_t seed, Journal* journal)
    : samples_ns(arms.size()),
      records(arms.size()),
      arms_{arms},
      journal_{journal},
      random_{seed},
      order_(arms.size()) {
  plan.bursty = arms.bursty();
  plan.arms.resize(arms.size());
  std::iota(order_.begin(), order_.end(), 0);
}

std::vector<double> Turns::warm(std::size_t arm, const Block& block) {
  std::vector<double> samples = arms_.run(arm, block);
  records[arm].calls += block.skip + (block.lead_in + block.samples) * block.calls_per_sample;
  return samples;
}

std::vector<double> Turns::warm_timed(std::size_t arm, std::int64_t calls) {
  constexpr std::int64_t most_kept = 2048;
  std::vector<double> times = warm(arm, {.samples = calls});
  std::vector<double>& kept = records[arm].warmup_ns;
  kept.insert(kept.end(), times.begin(), times.end());
  if (records[arm].calls > most_kept) kept.clear();
  return times;
}

Probe Turns::probe(std::size_t arm) {
  ++records[arm].calls;
  return arms_.probe(arm);
}

void Turns::take(bool traced) {
  const Ns start = arms_.now();
  std::ranges::shuffle(order_, random_);
  const auto longer = static_cast<std::int64_t>(random_() % 2);
  std::vector<std::vector<double>> times(order_.size());
  for (const std::size_t arm : order_) {
    const ArmPlan& own = plan.arms[arm];
    times[arm] = warm(arm, {.lead_in = own.lead_in == 0 ? 0 : own.lead_in + longer,
                            .samples = plan.block,
                            .calls_per_sample = own.calls_per_sample,
                            .traced = traced});
  }
  for (const std::size_t arm : order_) {
    const auto first_sample = times[arm].end() - plan.block;
    records[arm].lead_ins_ns.emplace_back(times[arm].begin(), first_sample);
    samples_ns[arm].insert(samples_ns[arm].end(), first_sample, times[arm].end());
  }
  update_journal();
  ++taken_;
  total_ns_ += arms_.now() - start;
}

bool Turns::take_on_device() {
  std::ranges::shuffle(order_, random_);
  std::vector<double> times(order_.size());
  for (const std::size_t arm : order_) times[arm] = arms_.run(arm, {.on_device = true}).at(0);
  if (std::ranges::count(times, 0.0) > 0) return false;
  for (const std::size_t arm : order_) records[arm].device_ns.push_back(times[arm]);
  return true;
}

void Turns::drop(std::int64_t turns) {
  if (turns == count()) taken_ = total_ns_ = 0;
  for (const std::size_t arm : order_) {
    samples_ns[arm].erase(samples_ns[arm].begin(), samples_ns[arm].begin() + turns * plan.block);
    auto& lead_ins = records[arm].lead_ins_ns;
    lead_ins.erase(lead_ins.begin(), lead_ins.begin() + turns);
  }
  in_journal_ = 0;
}

void Turns::update_journal() {
  if (journal_ == nullptr) return;
  std::vector<double> numbers;
  if (in_journal_ == 0) {
    numbers.push_back(static_cast<double>(plan.block));
    for (const ArmPlan& own : plan.arms)
      numbers.push_back(static_cast<double>(own.calls_per_sample));
    journal_->add(Entry::turns, std::exchange(numbers, {}));
  }
  for (; in_journal_ < samples_ns.front().size(); ++in_journal_) {
    for (const std::vector<double>& samples : samples_ns) numbers.push_back(samples[in_journal_]);
  }
  journal_->extend(Entry::paired, numbers);
}

std::int64_t Turns::calls_after(std::size_t arm, std::int64_t turns) const {
  std::int64_t samples = 0;
  for (const auto& lead_in : std::span{records[arm].lead_ins_ns}.subspan(turns))
    samples += std::ssize(lead_in) + plan.block;
  return samples * plan.arms[arm].calls_per_sample;
}

}  // namespace stepbench
