#include <algorithm>
#include <random>
#include <tuple>

#include "stepbench/ledger/account.hpp"
#include "stepbench/ledger/off_cpu_estimate.hpp"
#include "tests/testing/catch.hpp"

using namespace stepbench;
using enum Category;

namespace {

constexpr TrackId own = 0;

Trace with_tracks() {
  Trace trace;
  trace.names.intern("event");
  for (const TrackRole role :
       {TrackRole::step, TrackRole::worker, TrackRole::worker, TrackRole::background,
        TrackRole::device, TrackRole::device, TrackRole::step}) {
    trace.add_track({.role = role});
  }
  return trace;
}

void add(Trace& trace, TrackId track, Ns start, Ns end, Category category,
         std::string_view name = "event") {
  const bool on_device = trace.tracks[track].role == TrackRole::device;
  trace.events.push_back({start, end, trace.names.intern(name), track, category,
                          on_device ? EventKind::kernel : EventKind::span});
}

Result accounted(const Trace& trace) {
  Result result;
  account(TraceIndex{trace}, trace.steps, result);
  return result;
}

// The rules of docs/ledger.md for one instant, written without regard for speed.
Category row_at(const Trace& trace, Ns time) {
  const auto covers = [&](const Event& event) {
    return event.start_ns <= time && time < event.end_ns;
  };
  const auto any = [&](auto test) {
    return std::ranges::any_of(trace.events, [&](const Event& event) {
      return covers(event) && test(event, trace.tracks[event.track].role);
    });
  };
  for (const Category row : {device_ops, collective, transfer}) {
    if (any([&](const Event& event, TrackRole role) {
          return role == TrackRole::device && event.category == row;
        }))
      return row;
  }
  if (any([](const Event& event, TrackRole role) {
        return event.category == input && (event.track == own || role == TrackRole::worker);
      })) {
    return input;
  }
  const auto innermost = [&](TrackId track) {
    const Event* best = nullptr;
    for (const Event& event : trace.events) {
      if (event.track != track || !covers(event) || event.category == group ||
          event.kind == EventKind::off_cpu)
        continue;
      if (best == nullptr ||
          std::tuple{event.start_ns, -event.end_ns} >= std::tuple{best->start_ns, -best->end_ns})
        best = &event;
    }
    return best == nullptr ? unattributed : best->category;
  };
  const std::vector<std::vector<Category>> classes{
      {host_ops, transfer, collective, launch, compile}, {python, framework, other_code}, {wait}};
  for (const auto& rows : classes) {
    if (std::ranges::count(rows, innermost(own)) > 0) return innermost(own);
    for (const Category row : rows) {
      if (innermost(1) == row || innermost(2) == row) return row;
    }
  }
  return any([](const Event& event, TrackRole) { return event.kind == EventKind::off_cpu; })
             ? preempted
             : unattributed;
}

}  // namespace

TEST_CASE("the worked example of a GPU step comes out as documented") {
  Trace trace = with_tracks();
  trace.steps = {{1000, 11000, own}};
  add(trace, own, 1000, 4000, input);
  add(trace, own, 2000, 3000, host_ops);
  add(trace, own, 4500, 5500, transfer);
  add(trace, 4, 4700, 5300, transfer);
  add(trace, own, 5500, 6000, host_ops);
  add(trace, own, 5700, 5900, launch);
  add(trace, 4, 6000, 9000, device_ops);
  add(trace, own, 6000, 8000, host_ops);
  add(trace, own, 8000, 9100, wait);
  const Result result = accounted(trace);
  for (const auto& [row, time] : {std::pair{input, 3000},
                                  {transfer, 1000},
                                  {host_ops, 300},
                                  {launch, 200},
                                  {device_ops, 3000},
                                  {wait, 100},
                                  {unattributed, 2400}}) {
    CHECK(result.ledger_ns[row] == time);
  }
  CHECK(result.overlap_ns == 2000);
  CHECK(result.steps[0].device_busy_ns == 3600);
  CHECK_FALSE(result.ledger_ns[python]);
}

TEST_CASE("the ledger equals a brute-force one on random traces") {
  std::mt19937 random{11};
  const std::array host_rows{input,  host_ops,  host_ops,   transfer, collective, launch, compile,
                             python, framework, other_code, wait,     group,      group};
  for (int trial = 0; trial < 400; ++trial) {
    Trace trace = with_tracks();
    trace.steps = {{5, 40, own}, {40, 41, own}, {50, 90, own}};
    for (auto count = random() % 30; count > 0; --count) {
      const auto track = static_cast<TrackId>(random() % 2 == 0 ? random() % 3 : random() % 7);
      const Ns start = static_cast<Ns>(random() % 95);
      const Category row = trace.tracks[track].role == TrackRole::device
                               ? std::array{device_ops, collective, transfer}[random() % 3]
                               : host_rows[random() % host_rows.size()];
      add(trace, track, start, start + static_cast<Ns>(random() % 25), row);
    }
    trace.events.push_back({30, 60, 0, own, preempted, EventKind::off_cpu});

    const Result result = accounted(trace);
    for (std::size_t i = 0; i < trace.steps.size(); ++i) {
      PerRow<Ns> expected;
      for (Ns time = trace.steps[i].start_ns; time < trace.steps[i].end_ns; ++time)
        ++expected[row_at(trace, time)];
      for (const Category row : ledger_rows) {
        INFO("trial " << trial << ", step " << i << ", " << name_of(row));
        REQUIRE(result.steps[i].ledger_ns[row].value_or(0) == expected[row]);
      }
    }
  }
}

TEST_CASE(
    "an op's self time leaves out what is nested in it, and ops between steps are not counted") {
  Trace trace = with_tracks();
  trace.steps = {{0, 100, own}};
  add(trace, own, 10, 60, host_ops, "outer");
  add(trace, own, 20, 30, host_ops, "inner");
  add(trace, own, 40, 45, host_ops, "inner");
  add(trace, own, 100, 120, host_ops, "inner");
  const std::vector<Op> ops = accounted(trace).ops;
  REQUIRE(ops.size() == 2);
  CHECK(std::tie(ops[0].name, ops[0].self_ns, ops[0].total_ns) == std::tuple{"outer", 35, 50});
  CHECK(std::tie(ops[1].count, ops[1].self_ns) == std::tuple{2, 15});
}

TEST_CASE("counters move blocked time out of the gaps only as far as the evidence goes") {
  const auto estimate = [](Category covered, Ns blocked) {
    StepLedger step{.wall_ns = 100, .os = OsUsage{.blocked_ns = blocked}};
    step.ledger_ns[covered] = 60;
    step.ledger_ns[unattributed] = 40;
    Ledger ledger = step.ledger_ns;
    const RowEstimate bounds = estimate_off_cpu({&step, 1}, ledger).at(0);
    REQUIRE(total_ns(ledger) == 100);
    return std::array{bounds.low_ns, *ledger[wait], bounds.high_ns};
  };
  CHECK(estimate(host_ops, 30) == std::array<Ns, 3>{0, 30, 30});
  CHECK(estimate(input, 50) == std::array<Ns, 3>{0, 0, 40});
  CHECK(estimate(input, 90) == std::array<Ns, 3>{30, 30, 40});
}

TEST_CASE("a call that hands its ops to a pool keeps only the rest as its self time") {
  constexpr TrackId worker = 1;
  Trace trace = with_tracks();
  trace.steps = {{0, 100, own}};
  add(trace, own, 0, 100, framework, "run");
  add(trace, worker, 10, 50, input, "fetch");
  add(trace, worker, 10, 45, host_ops, "decode");
  add(trace, worker, 50, 80, host_ops, "product");
  const std::vector<Op> ops = accounted(trace).ops;
  REQUIRE(ops.size() == 4);
  CHECK(std::tie(ops[0].name, ops[0].category) == std::tuple{"decode", input});
  CHECK(std::tie(ops[2].name, ops[2].self_ns, ops[2].total_ns) == std::tuple{"run", 30, 100});
}
