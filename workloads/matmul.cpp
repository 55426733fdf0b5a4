#include "stepbench/workloads/matmul.hpp"

#include "stepbench/tracers/host/span.hpp"
#include "stepbench/workloads/math/floats.hpp"
#include "stepbench/workloads/math/kernels.hpp"

namespace stepbench {
namespace {

class Matmul final : public Workload {
 public:
  explicit Matmul(const Parameters& parameters)
      : rows_{parameters.integer("rows")}, isa_{math::instruction_set(parameters.text("isa"))} {}

  void set_up() override {
    left_.resize(rows_ * width);
    right_.resize(width * width);
    product_.resize(rows_ * width);
    math::fill_uniform(left_, 1, 1);
    math::fill_uniform(right_, 1, 2);
  }

  void step() override {
    const Span span{"matmul"};
    declare_work({.flops = 2 * rows_ * width * width, .bytes = 4 * (2 * rows_ + width) * width});
    isa_.kernels->a_times_b({left_.data(), rows_, width, width},
                            {right_.data(), width, width, width}, product_.data());
  }

  WorkloadTraits traits() const override {
    return {2e-9 * static_cast<double>(rows_ * width * width), "GFLOP", {isa_.name + " kernels"}};
  }

 private:
  static constexpr math::Index width = 64;

  math::Index rows_;
  math::InstructionSet isa_;
  math::Floats left_;
  math::Floats right_;
  math::Floats product_;
};

}  // namespace

WorkloadSpec matmul_spec() {
  return {"matmul",
          "A rows×64 by 64×64 product of floats, for calibration",
          {{"rows", 1000, "Rows of the left matrix", {}, 1, 10'000'000}, math::isa_parameter()},
          make_workload<Matmul>};
}

}  // namespace stepbench
