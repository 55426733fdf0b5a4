// A step on two threads, whose parameters make a change. Its work is sorting synthetic numbers.

#include <algorithm>
#include <random>
#include <semaphore>
#include <thread>
#include <vector>

#include "stepbench/stepbench.hpp"

namespace {

class TwoThreads final : public stepbench::Workload {
 public:
  explicit TwoThreads(const stepbench::Parameters& parameters)
      : before_{parameters.integer("before")},
        own_{parameters.integer("own")},
        helped_{parameters.integer("helped")} {
    std::ranges::generate(numbers_, std::mt19937{1});
  }
  TwoThreads(const TwoThreads&) = delete;
  TwoThreads& operator=(const TwoThreads&) = delete;
  ~TwoThreads() override {
    helper_.request_stop();
    asked_.release();
  }

  void step() override {
    sort("before", before_);
    asked_.release();
    sort("own", own_);
    done_.acquire();
  }

 private:
  void sort(const char* name, std::int64_t times) const {
    const stepbench::Span span{stepbench::SpanName{name}};
    for (std::int64_t i = 0; i < times; ++i) {
      std::vector<std::uint64_t> copy = numbers_;
      std::ranges::sort(copy);
    }
  }

  void help(const std::stop_token& stop) {
    for (asked_.acquire(); !stop.stop_requested(); asked_.acquire()) {
      sort("helped", helped_);
      done_.release();
    }
  }

  std::int64_t before_;
  std::int64_t own_;
  std::int64_t helped_;
  std::vector<std::uint64_t> numbers_ = std::vector<std::uint64_t>(16'000);
  std::counting_semaphore<> asked_{0};
  std::counting_semaphore<> done_{0};
  std::jthread helper_{[this](const std::stop_token& stop) { help(stop); }};
};

}  // namespace

int main(int argc, char** argv) {
  stepbench::register_workload({"two_threads",
                                "Sorts on the step's thread and on a helper",
                                {{"before", 2, "Sorts before the helper starts"},
                                 {"own", 4, "Sorts beside the helper"},
                                 {"helped", 8, "The helper's sorts"}},
                                stepbench::make_workload<TwoThreads>});
  return stepbench::bench_main(argc, argv);
}
