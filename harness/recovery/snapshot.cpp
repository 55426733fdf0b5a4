#include "stepbench/harness/recovery/snapshot.hpp"

#include <algorithm>
#include <span>

#include "stepbench/harness/finish.hpp"
#include "stepbench/harness/loop/loop_window.hpp"
#include "stepbench/result/json/messages.hpp"
#include "stepbench/result/json/result_json.hpp"
#include "stepbench/support/errors.hpp"

namespace stepbench {
namespace {

using Numbers = std::span<const double>;

void require_sound(bool sound) {
  if (!sound) throw InputError("it is damaged");
}

std::int64_t count_in(double number, std::int64_t least = 0) {
  require_sound(number >= static_cast<double>(least));
  return static_cast<std::int64_t>(number);
}

void append_times(Numbers numbers, std::vector<double>& times) {
  require_sound(std::ranges::all_of(numbers, [](double time) { return time >= 0; }));
  times.insert(times.end(), numbers.begin(), numbers.end());
}

class SnapshotReader {
 public:
  void take(const journal::Record& record) {
    const Numbers numbers = record.numbers;
    switch (record.entry) {
      case Entry::whole:
        state_.whole = result_from_json(record.text);
        return;
      case Entry::run:
        state_.open_run = Measurement{result_from_json(record.text)};
        state_.open_run->items.emplace();
        return;
      case Entry::warmup:
        append_times(numbers, run().warmup.samples_ns);
        run().warmup.calls = std::ssize(run().warmup.samples_ns);
        return;
      case Entry::counts:
        return take_counts(numbers);
      case Entry::pace:
        run().pace = read_message<Pace>(record.text);
        return;
      case Entry::samples:
        return append_times(numbers, run().samples_ns);
      case Entry::best:
        state_.finished.clear();
        [[fallthrough]];
      case Entry::finished:
        state_.finished.push_back(result_from_json(record.text));
        return state_.open_run.reset();
      case Entry::window:
        require_sound(numbers.size() == LoopWindow::State{}.size());
        std::ranges::copy(numbers, window_.emplace().begin());
        return;
      case Entry::loop_steps:
        for (std::size_t at = 0; at + 2 <= numbers.size(); at += 2)
          loop_times_[count_in(numbers[at])] = static_cast<double>(count_in(numbers[at + 1]));
        return;
      case Entry::load:
        return begin_load(numbers);
      case Entry::queries:
        return take_queries(numbers);
      case Entry::turns:
        require_sound(numbers.size() > 2);
        turn_counts_.assign(numbers.begin(), numbers.end());
        return paired_.clear();
      case Entry::paired:
        return append_times(numbers, paired_);
      case Entry::round:
        state_.rounds.push_back(read_message<Round>(record.text));
        return paired_.clear();
    }
    require_sound(false);
  }

  Snapshot finish(const std::vector<journal::RecentStep>& recent) && {
    for (const journal::RecentStep& step : recent) loop_times_[step.number - 1] = step.wall_ns;
    if (window_ && !loop_times_.empty()) close_loop();
    if (!paired_.empty()) close_round();
    // The samples of a load are those of its queries, and it must have some.
    if (state_.open_run && run().latency && run().latency->load->queries.empty())
      run().latency.reset();
    return std::move(state_);
  }

 private:
  Measurement& run() {
    require_sound(state_.open_run.has_value());
    return *state_.open_run;
  }

  void take_counts(Numbers numbers) {
    require_sound(numbers.size() == 3);
    run().warmup.calls = count_in(numbers[0]);
    run().warmup.stride = count_in(numbers[1], 1);
    run().calls_per_sample = count_in(numbers[2], 1);
  }

  void begin_load(Numbers numbers) {
    require_sound(numbers.size() == 2);
    const std::optional<double> rate = numbers[1] > 0 ? std::optional{numbers[1]} : std::nullopt;
    run().latency = {.scenario = rate ? "server" : "offline",
                     .concurrency = count_in(numbers[0], 1),
                     .load = ServedLoad{.rate = rate}};
  }

  void take_queries(Numbers numbers) {
    require_sound(run().latency.has_value());
    ServedLoad& load = *run().latency->load;
    for (std::size_t at = 0; at + 4 <= numbers.size(); at += 4) {
      require_sound(std::ranges::is_sorted(numbers.subspan(at, 4)));
      load.queries.push_back({count_in(numbers[at]), count_in(numbers[at + 1]),
                              count_in(numbers[at + 2]), count_in(numbers[at + 3]),
                              std::ssize(load.queries)});
      load.elapsed_ns = std::max(load.elapsed_ns, load.queries.back().end_ns);
    }
    std::ranges::stable_sort(load.queries, {}, &Query::arrival_ns);
  }

  void close_loop() {
    Measurement& loop = run();
    loop.trace.emplace();
    try {
      LoopWindow{*window_}.add_times(loop_times_, loop_times_.rbegin()->first + 1, loop);
    } catch (const std::out_of_range&) {
      require_sound(false);
    }
    loop.trace.reset();
    loop.notes.clear();  // they speak of a ledger
  }

  void close_round() {
    require_sound(!turn_counts_.empty());
    Round& round = state_.open_round;
    const std::size_t arms = turn_counts_.size() - 1;
    const std::int64_t block = round.plan.block = count_in(turn_counts_[0], 1);
    const std::size_t turns = paired_.size() / arms / block;
    for (std::size_t arm = 0; arm < arms && turns > 0; ++arm) {
      Measurement side = new_measurement("run", "");
      side.order = SampleOrder::in_turns;
      side.calls_per_sample = count_in(turn_counts_[arm + 1], 1);
      for (std::size_t i = 0; i < turns * block; ++i)
        side.samples_ns.push_back(paired_[i * arms + arm]);
      round.plan.arms.push_back({.calls_per_sample = side.calls_per_sample});
      round.records.push_back({.lead_ins_ns = std::vector<std::vector<double>>(turns),
                               .calls = std::ssize(side.samples_ns)});
      round.arms.push_back(stepbench::finish(std::move(side)));
    }
  }

  Snapshot state_;
  std::optional<LoopWindow::State> window_;
  LoopTimes loop_times_;
  std::vector<double> turn_counts_;
  std::vector<double> paired_;
};

}  // namespace

Snapshot snapshot_of(const journal::Contents& contents) {
  SnapshotReader reader;
  for (const journal::Record& record : contents.records) reader.take(record);
  return std::move(reader).finish(contents.recent);
}

}  // namespace stepbench
