// A user's own `bench`, with workloads whose costs are planted, so that tests know the right
// answers.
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

class Planted final : public stepbench::Workload {
 public:
  explicit Planted(const stepbench::Parameters& parameters)
      : input_us_{parameters.number("input_us")},
        op_us_{parameters.number("op_us")},
        throw_at_{parameters.integer("throw_at")},
        stall_at_{parameters.integer("stall_at")},
        op_name_{parameters.text("op_name")} {}

  void step() override {
    const std::int64_t call = calls_++;
    if (call == throw_at_) throw std::runtime_error("planted failure");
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
                                 {"stall_at", -1, "The call that stalls for 100 ms"},
                                 {"op_name", "work", "The op's name"}},
                                stepbench::make_workload<Planted>});
  return stepbench::bench_main(argc, argv);
}
