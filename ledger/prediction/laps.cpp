#include "stepbench/ledger/prediction/laps.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include "stepbench/ledger/prediction/rules.hpp"

namespace stepbench::prediction {

Timings recorded_timings(const Program& program) {
  Timings timings;
  timings.reserve(program.tasks.size());
  for (const Task& task : program.tasks) timings.push_back({task.work_ns, task.lead_ns});
  return timings;
}

Laps::Laps(const Program& program)
    : program_{program},
      waits_{program.waits},
      first_waits_(program.tasks.size() + 1),
      lanes_(program.tasks.size()) {
  std::ranges::stable_sort(waits_, {}, &Wait::to);
  for (const Wait& wait : waits_) {
    ++first_waits_[wait.to + 1];
    settling_laps_ = std::max<std::size_t>(settling_laps_, wait.laps_back + 1);
  }
  std::partial_sum(first_waits_.begin(), first_waits_.end(), first_waits_.begin());
  for (std::uint32_t id = 0; id < program.lanes.size(); ++id) {
    const Lane& lane = program.lanes[id];
    std::fill(lanes_.begin() + lane.first, lanes_.begin() + lane.end, id);
    if (lane.role == TrackRole::device || lane.rank > 0)
      settling_laps_ = std::max<std::size_t>(settling_laps_, 2);
  }
  find_order();
}

// Follows each lane until it needs another, and then that one, depth first. A guessed wait or an
// odd clock can close a cycle. The wait that closes it is dropped, which shows in the replay's
// error if it mattered.
void Laps::find_order() {
  std::vector<TaskId> next;
  next.reserve(program_.lanes.size());
  for (const Lane& lane : program_.lanes) next.push_back(lane.first);
  std::vector<bool> stalled(next.size());
  std::vector<TaskId> wanted;
  for (const Lane& whole : program_.lanes) {
    for (wanted = {whole.end - 1}; !wanted.empty();) {
      const std::uint32_t lane = lanes_[wanted.back()];
      const TaskId task = next[lane];
      stalled[lane] = task <= wanted.back();
      if (!stalled[lane]) {
        wanted.pop_back();
        continue;
      }
      for (std::uint32_t i = first_waits_[task];
           i < first_waits_[task + 1] && lanes_[wanted.back()] == lane; ++i) {
        Wait& wait = waits_[i];
        if (wait.kind == 0 || wait.laps_back > 0 || wait.from < next[lanes_[wait.from]]) continue;
        if (stalled[lanes_[wait.from]])
          wait.kind = {};
        else
          wanted.push_back(wait.from);
      }
      if (lanes_[wanted.back()] != lane) continue;
      if (order_.empty() || order_.back().lane != lane || !waits_of(task).empty())
        order_.push_back({lane, task, task});
      order_.back().end = ++next[lane];
    }
  }
}

double Laps::over_at(const Wait& wait, const Timings& timings, std::size_t lap) const {
  if ((wait.kind & ~timings[wait.to].lifted) == 0 || wait.laps_back > lap)
    return std::numeric_limits<double>::lowest();
  return end_of(lap - wait.laps_back, wait.from) - (1 - wait.done) * timings[wait.from].work_ns +
         wait.delay_ns;
}

void Laps::run(const Timings& timings, std::size_t laps, bool as_recorded) const {
  ends_.resize(laps * program_.tasks.size());
  std::vector<double> now;
  now.reserve(program_.lanes.size());
  for (const Lane& lane : program_.lanes)
    now.push_back(
        as_recorded ? static_cast<double>(program_.ranks[lane.rank].offset_ns + lane.busy_ns) : 0);
  for (std::size_t lap = 0; lap < laps; ++lap) {
    for (const Run& run : order_) {
      const auto offset_ns =
          static_cast<double>(program_.ranks[program_.lanes[run.lane].rank].offset_ns);
      double time = now[run.lane] + timings[run.first].lead_ns;
      for (const Wait& wait : waits_of(run.first)) {
        time = std::max(time, as_recorded && wait.laps_back > 0
                                  ? offset_ns + wait.recorded_ns + wait.delay_ns
                                  : over_at(wait, timings, lap));
      }
      double* const ends = &end_of(lap, 0);
      ends[run.first] = time += timings[run.first].work_ns;
      for (TaskId task = run.first + 1; task < run.end; ++task)
        ends[task] = time += timings[task].lead_ns + timings[task].work_ns;
      now[run.lane] = time;
    }
  }
}

double Laps::error_of_one_lap() const {
  run(recorded_timings(program_), 1, true);
  double worst = 0;
  for (const Rank& rank : program_.ranks) {
    const double lap_ns =
        end_of(0, program_.lanes[rank.step_lane].end - 1) - static_cast<double>(rank.offset_ns);
    const double error = lap_ns / static_cast<double>(std::max<Ns>(rank.steps_ns, 1)) - 1;
    if (std::abs(error) > std::abs(worst)) worst = error;
  }
  return worst;
}

// A worker counts only through those who wait for it.
TaskId Laps::last_to_end(std::size_t lap) const {
  TaskId last = program_.lanes.front().end - 1;
  for (const Lane& lane : program_.lanes) {
    if (lane.role != TrackRole::worker && end_of(lap, lane.end - 1) > end_of(lap, last))
      last = lane.end - 1;
  }
  return last;
}

Path Laps::path_of(const Timings& timings, std::size_t lap, double length_ns) const {
  Path path{std::vector<double>(program_.kinds.size())};
  TaskId task = last_to_end(lap);
  double now = end_of(lap, task);
  const double until = now - length_ns;
  for (std::size_t moves = 0; now > until && moves < ends_.size(); ++moves) {
    const double ready = end_of(lap, task) - timings[task].work_ns;
    path.kinds_ns[program_.tasks[task].kind] +=
        std::max(now - std::max(ready, until), 0.0) / program_.calls;
    now = std::min(now, ready);

    const Lane& lane = program_.lanes[lanes_[task]];
    if (task == lane.first && lap == 0) break;
    std::pair before =
        task == lane.first ? std::pair{lap - 1, lane.end - 1} : std::pair{lap, task - 1};
    double latest = end_of(before.first, before.second) + timings[task].lead_ns;
    double delay_ns = timings[task].lead_ns;
    for (const Wait& wait : waits_of(task)) {
      if (over_at(wait, timings, lap) <= latest) continue;
      latest = over_at(wait, timings, lap);
      before = {lap - wait.laps_back, wait.from};
      delay_ns = wait.delay_ns;
    }
    if (lane.role == TrackRole::device && delay_ns > rules::usual_delay_ns)
      path.unexplained_ns += std::min(delay_ns, std::max(now - until, 0.0)) / program_.calls;
    now -= std::max(delay_ns, 0.0);
    std::tie(lap, task) = before;
  }
  return path;
}

// The slowest lane sets the period, also where a faster one runs further and further ahead of it.
Steady Laps::steady(const Timings& timings, bool with_path) const {
  const std::size_t counted = std::max<std::size_t>(settling_laps_ - 1, 1);
  const std::size_t last = settling_laps_ + counted - 1;
  run(timings, last + 1, false);
  double lap_ns = 0;
  for (const Lane& lane : program_.lanes) {
    if (lane.role == TrackRole::worker) continue;
    lap_ns = std::max(lap_ns, (end_of(last, lane.end - 1) - end_of(last - counted, lane.end - 1)) /
                                  static_cast<double>(counted));
  }
  Steady steady{lap_ns / program_.calls};
  if (with_path) steady.path = path_of(timings, last, lap_ns);
  return steady;
}

}  // namespace stepbench::prediction
