#include <fmt/format.h>

#include <optional>
#include <string>
#include <vector>

#include "stepbench/findings/evidence.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {
namespace {

std::string overhead_remedy(const Result& result) {
  if (calls_keras_predict(result)) {
    return "model.predict builds an input pipeline and callbacks on every call. For a few "
           "examples, call a compiled function instead: model.predict_on_batch(x), or f = "
           "tf.function(model) "
           "once and then f(x).";
  }
  const std::string compile = uses(result, "tensorflow") ? "Put more of the step in one tf.function"
                              : uses(result, "jax")      ? "Put more of the step in one jax.jit"
                              : uses(result, "torch")    ? "Try torch.compile and fused optimizers"
                                                         : "";
  if (!compile.empty()) return compile + ", or give each call more work with a larger batch.";
  return "Move the inner loops into compiled code, or give each call more work.";
}

}  // namespace

std::optional<Finding> overhead_bound(const Result& result) {
  if (!well_sampled(result) || is_whole_program(result)) return std::nullopt;
  const double python = row_share(result, Category::python);
  const double framework = row_share(result, Category::framework);
  const double compile = calls_keras_predict(result) ? row_share(result, Category::compile) : 0;
  const double overhead = python + framework + compile;
  if (overhead < 0.4) return std::nullopt;
  std::vector<std::string> parts{format_percent(python) + " in the Python interpreter"};
  if (framework >= 0.01) parts.push_back(format_percent(framework) + " in framework code");
  if (compile >= 0.01) parts.push_back(format_percent(compile) + " tracing graphs");
  return Finding{"overhead_bound",
                 fmt::format("{} of the step is overhead outside any op: {}.",
                             format_percent(overhead), join(parts, ", ")),
                 overhead_remedy(result), overhead * work_step_ns(result)};
}

}  // namespace stepbench::rules
