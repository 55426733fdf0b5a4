// A user's own `bench`, with workloads whose costs are planted, so that tests know the right
// answers.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <stdexcept>
#include <stepbench/stepbench.hpp>
#include <thread>

namespace {

using stepbench::Category;
using stepbench::Span;

void spin(double microseconds) {
  const auto until = stepbench::now_ns() + static_cast<stepbench::Ns>(microseconds * 1000);
  while (stepbench::now_ns() < until) {
  }
}

int recurse(int depth) {
  const volatile int kept = depth;
  return depth < 0 ? 0 : recurse(depth + 1) + kept;
}

[[gnu::noinline]] void wait_for_ever() {
  while (true) pause();
}

void commit(const std::string& fault) {
  if (fault == "throw") throw std::runtime_error("planted failure");
  if (fault == "segfault") std::raise(SIGSEGV);
  if (fault == "overflow") std::exit(recurse(0));
  if (fault == "kill") std::raise(SIGKILL);
  if (fault == "exit") std::exit(0);
  if (fault == "hang") wait_for_ever();
  if (fault == "fork" && fork() != 0) wait(nullptr);
}

class Planted final : public stepbench::Workload {
 public:
  explicit Planted(const stepbench::Parameters& parameters)
      : input_us_{parameters.number("input_us")},
        op_us_{parameters.number("op_us")},
        throw_at_{parameters.integer("throw_at")},
        stall_at_{parameters.integer("stall_at")},
        fault_{parameters.text("fault")},
        op_name_{parameters.text("op_name")} {}

  void step() override {
    const std::int64_t call = calls_++;
    if (call == throw_at_) commit(fault_);
    {
      const Span span{"load", Category::input};
      spin(input_us_);
    }
    const Span span{op_name_};
    spin(op_us_);
    if (call == stall_at_) std::this_thread::sleep_for(std::chrono::milliseconds{100});
  }

  stepbench::Metrics metrics() override { return {{"calls", static_cast<double>(calls_)}}; }

 private:
  double input_us_;
  double op_us_;
  std::int64_t throw_at_;
  std::int64_t stall_at_;
  std::string fault_;
  stepbench::SpanName op_name_;
  std::int64_t calls_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  stepbench::register_workload({"planted",
                                "Spins for known times",
                                {{"input_us", 50.0, "Time in the input span"},
                                 {"op_us", 150.0, "Time in the op"},
                                 {"throw_at", -1, "The call that throws"},
                                 {"fault", "throw", "What that call does instead"},
                                 {"stall_at", -1, "The call that stalls for 100 ms"},
                                 {"op_name", "work", "The op's name"}},
                                stepbench::make_workload<Planted>});
  return stepbench::bench_main(argc, argv);
}
