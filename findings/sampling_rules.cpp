#include "stepbench/findings/sampling_rules.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {
namespace {

// Fewer say too little about how the time divides.
constexpr std::int64_t fewest_samples = 10;

bool well_sampled(const Result& result) {
  return result.sampling && result.sampling->samples >= fewest_samples;
}

bool uses(const Result& result, std::string_view framework) {
  return text_of(result.settings, "frameworks").find(framework) != std::string::npos;
}

// Whether the step calls Keras's `predict`, rather than being one batch within it.
bool calls_keras_predict(const Result& result) {
  return result.sampling && !result.settings.contains("window") &&
         std::ranges::any_of(result.sampling->functions, [&](const FunctionTime& function) {
           return (function.name == "predict" || function.name.ends_with(".predict")) &&
                  function.file.find("keras/") != std::string::npos &&
                  function.total_ns >= total_ns(result.ledger_ns) / 4;
         });
}

std::string overhead_remedy(const Result& result) {
  if (calls_keras_predict(result)) {
    return "model.predict builds an input pipeline and callbacks on every call. For a few "
           "examples, "
           "call a compiled function instead: model.predict_on_batch(x), or f = tf.function(model) "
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
  if (!well_sampled(result)) return std::nullopt;
  const double python = share_of(result.ledger_ns, Category::python);
  const double framework = share_of(result.ledger_ns, Category::framework);
  const double compile =
      calls_keras_predict(result) ? share_of(result.ledger_ns, Category::compile) : 0;
  const double overhead = python + framework + compile;
  if (overhead < 0.4) return std::nullopt;
  std::vector<std::string> parts{format_percent(python) + " in the Python interpreter"};
  if (framework >= 0.01) parts.push_back(format_percent(framework) + " in framework code");
  if (compile >= 0.01) parts.push_back(format_percent(compile) + " tracing graphs");
  return Finding{"overhead_bound",
                 fmt::format("{} of the step is overhead outside any op: {}.",
                             format_percent(overhead), join(parts, ", ")),
                 overhead_remedy(result), overhead * result.stats.mean_ns};
}

std::optional<Finding> host_copies(const Result& result) {
  if (!well_sampled(result)) return std::nullopt;
  const auto& libraries = result.sampling->libraries;
  double copying_ns = 0;
  for (const LibraryTime& library : libraries) {
    if (library.row == Category::transfer) copying_ns += static_cast<double>(library.self_ns);
  }
  const double share = copying_ns / static_cast<double>(total_ns(result.ledger_ns));
  if (share < 0.2) return std::nullopt;
  const std::string& caller =
      std::ranges::find(libraries, Category::transfer, &LibraryTime::row)->called_from;
  const char* remedy =
      uses(result, "tensorflow")
          ? "If that is a result on its way to Python, run the op without the fetch: "
            "session.run(update.op) for session.run(update), and no .numpy() on a large tensor. If "
            "it is a feed, keep the value in a variable or a tf.data pipeline."
      : text_of(result.settings, "frameworks").empty()
          ? "Work in place, or pass views instead of copies."
          : "Leave large values in the framework: do not fetch them into NumPy, or feed them from "
            "it.";
  return Finding{"host_copies",
                 fmt::format("{} of the step ({}) goes to copying memory outside any op{}{}.",
                             format_percent(share), format_duration(per_step(result, copying_ns)),
                             caller.empty() ? "" : ", mostly for ", caller),
                 remedy, share * result.stats.mean_ns};
}

std::optional<Finding> garbage_collection(const Result& result) {
  if (!result.garbage_collection) return std::nullopt;
  const GarbageCollection& found = *result.garbage_collection;
  const double step_ns = static_cast<double>(found.total_ns) /
                         static_cast<double>(found.steps * result.calls_per_sample);
  if (step_ns < 0.05 * result.stats.mean_ns) return std::nullopt;
  return Finding{
      "garbage_collection",
      fmt::format(
          "Python's garbage collector took {} of the measured time, in {} runs of up to {}.",
          format_percent(step_ns / result.stats.mean_ns), format_count(found.collections),
          format_duration(static_cast<double>(found.longest_ns))),
      "Call gc.freeze() after set-up, raise gc.set_threshold, or make fewer objects.", step_ns};
}

std::optional<Finding> retraced(const Result& result) {
  std::vector<CompilingStep> late = result.compiles;
  std::erase_if(late, [&](const CompilingStep& step) {
    const bool first_call = result.warmup.calls == 0 && step.phase == "measured" && step.index == 0;
    return step.phase == "warmup" || first_call;
  });
  double compile_ns = 0;
  for (const CompilingStep& step : late) compile_ns += static_cast<double>(step.compile_ns);
  // model.predict traces its input pipeline on every call, and `overhead_bound` has the remedy.
  if (compile_ns < 1e6 || calls_keras_predict(result)) return std::nullopt;
  const CompilingStep& first = late.front();
  const auto steps = result.stats.n + (result.traced_pass ? result.traced_pass->steps : 0);
  return Finding{
      "retraced",
      fmt::format(
          "After the warm-up, {} went to compile time in {} step{}, first in {} step {} ({}).",
          format_duration(compile_ns), format_count(std::ssize(late)), late.size() == 1 ? "" : "s",
          first.phase, first.index, first.name),
      "A new shape, dtype or Python argument makes a function trace again. Pad batches to fixed "
      "shapes, pass tensors instead of Python numbers, or meet every case in the warm-up.",
      compile_ns / static_cast<double>(steps * result.calls_per_sample)};
}

std::optional<Finding> sampler_refused(const Result& result) {
  if (!result.sampling || result.sampling->refused.empty()) return std::nullopt;
  return Finding{
      "sampler_refused",
      fmt::format("The kernel refused perf events ({}), so time outside ops stays unattributed.",
                  result.sampling->refused),
      "Set the sysctl kernel.perf_event_paranoid to 2 or less. In a container, allow "
      "perf_event_open, as Docker's --cap-add PERFMON does.",
      row_per_step_ns(result, Category::unattributed)};
}

}  // namespace stepbench::rules
