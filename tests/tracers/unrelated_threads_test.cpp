#include "stepbench/tracers/host/unrelated_threads.hpp"

#include <array>
#include <functional>

#include "tests/testing/catch.hpp"
#include "tests/testing/made_trace.hpp"

using namespace stepbench;

namespace {

// 40 steps of 10 ms. `add(made, step's start)` gives the other thread its spans.
TrackRole role_with(const std::function<void(testing::MadeTrace&, Ns)>& add) {
  testing::MadeTrace made;
  for (Ns start = 0; start < 400'000; start += 10'000) {
    made.step(start, start + 9'995);
    add(made, start);
  }
  host::set_unrelated_threads_apart(std::array{testing::MadeTrace::worker}, made.trace);
  return made.trace.tracks[testing::MadeTrace::worker].role;
}

void other_span(testing::MadeTrace& made, Ns start, Ns end) {
  made.add("other", start, end, Category::host_ops, testing::MadeTrace::worker);
}

}  // namespace

TEST_CASE("a thread whose spans ignore the steps is a background thread") {
  CHECK(role_with([](auto& made, Ns at) {
          if (at % 50'000 == 0) other_span(made, at + 3000, at + 52'990);
        }) == TrackRole::background);
  const auto back_to_back = [](auto& made, Ns at) {
    for (Ns i = 0; i < 20; ++i) other_span(made, at + 500 * i + 250, at + 500 * i + 748);
  };
  CHECK(role_with(back_to_back) == TrackRole::background);
  CHECK(role_with([](auto& made, Ns at) {  // by a timer of its own
          other_span(made, at + at * 37 / 100 % 9000, at + at * 37 / 100 % 9000 + 900);
        }) == TrackRole::background);
}

TEST_CASE("one that keeps pace with them, or that they wait for, is a worker") {
  CHECK(role_with([](auto& made, Ns at) { other_span(made, at + 2000, at + 6000); }) ==
        TrackRole::worker);
  CHECK(role_with([](auto& made, Ns at) {  // it closes its span just after the step has ended
          other_span(made, at + 10, at + 10'003);
        }) == TrackRole::worker);
  CHECK(role_with([](auto& made, Ns at) {  // each step waits for work of the one before
          other_span(made, at - 4000, at + 5000);
          made.off_cpu(at + 1000, at + 5030);
        }) == TrackRole::worker);
}
