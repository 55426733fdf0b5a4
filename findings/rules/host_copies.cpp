#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>

#include "stepbench/findings/evidence.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> host_copies(const Result& result) {
  if (!well_sampled(result)) return std::nullopt;
  const auto& libraries = result.sampling->libraries;
  double copying_ns = 0;
  for (const LibraryTime& library : libraries) {
    if (library.row == Category::transfer) copying_ns += library.step_ns;
  }
  const double share = copying_ns / work_step_ns(result);
  if (share < 0.2) return std::nullopt;
  const std::string& caller =
      std::ranges::find(libraries, Category::transfer, &LibraryTime::row)->called_from;
  const char* remedy =
      uses(result, "tensorflow")
          ? "If that is a result on its way to Python, run the op without the fetch: "
            "session.run(update.op) for session.run(update), and no .numpy() on a large tensor. If "
            "it is a feed, keep the value in a variable or a tf.data pipeline."
      : result.frameworks.empty()
          ? "Work in place, or pass views instead of copies."
          : "Leave large values in the framework: do not fetch them into NumPy, or feed them from "
            "it.";
  return Finding{"host_copies",
                 fmt::format("{} of the step ({}) goes to copying memory outside any op{}{}.",
                             format_percent(share), format_duration(copying_ns),
                             caller.empty() ? "" : ", mostly for ", caller),
                 remedy, copying_ns};
}

}  // namespace stepbench::rules
