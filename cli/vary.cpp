#include "stepbench/cli/vary.hpp"

#include <fmt/format.h>

#include "stepbench/cli/config_file.hpp"
#include "stepbench/cli/workload_flags.hpp"
#include "stepbench/harness/job.hpp"
#include "stepbench/support/privacy/values.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench::cli {
namespace {

bool names_a_parameter(const std::string& key) {
  return key != "config" && key != "workload" && key != "program" && key != "git";
}

std::string shown_variation(const std::string& key, const std::vector<std::string>& values) {
  return names_a_parameter(key) ? privacy::public_assignment(key, values)
                                : key + "=" + join(values, ",");
}

}  // namespace

Flags vary_flags() {
  return {{"vary", "KEY=A,B",
           "A parameter, or workload, config, program or git, and its values. For git, . is the "
           "working tree",
           FlagKind::repeated},
          {"build", "COMMAND", "With --vary git: a shell command that builds each revision"},
          {"program", "FILE", "With --vary git: the bench program that it builds, for C++"}};
}

Variation::Variation(const Arguments& arguments)
    : program_{arguments.text("program").value_or("")} {
  const std::vector<std::string> varied = arguments.all("vary");
  if (varied.size() != 1) {
    throw InputError(
        "a comparison needs one --vary KEY=A,B, or two saved results; to change several "
        "parameters at once, use --vary config=a.json,b.json");
  }
  const auto [key, list] = split_assignment(varied.front(), "--vary");
  key_ = key;
  values_ = split(list, ',');
  if (values_.size() < 2 || values_.size() > 26) {
    throw InputError(
        fmt::format("--vary {}: expected 2 to 26 values, as in {}=A,B", varied.front(), key));
  }
  if (key == "git") {
    refuse_in_job("--vary git");
    revisions_.emplace(values_, arguments.text("build").value_or(""));
  } else if (arguments.has("build") || arguments.has("program")) {
    throw InputError("--build and --program are for --vary git=A,B");
  }
}

std::string Variation::text() const { return shown_variation(key_, values_); }

std::vector<SuiteSide> Variation::sides() const {
  if (revisions_) return revisions_->sides();
  std::vector<SuiteSide> sides;
  sides.reserve(values_.size());
  for (const std::string& value : values_) sides.push_back({shown_variation(key_, {value})});
  return sides;
}

std::vector<WorkloadRequest> Variation::arms_of(const Arguments& arguments,
                                                const std::vector<Command>& commands) const {
  std::vector<WorkloadRequest> arms;
  for (const std::string& value : values_) {
    Arguments own = key_ == "config" ? read_config(value, workload_flags(), commands) : Arguments{};
    own.override_with(arguments);
    if (key_ == "workload") own.add("workload", value, "--vary");
    if (names_a_parameter(key_)) own.add("set", fmt::format("{}={}", key_, value), "--vary");
    WorkloadRequest& arm = arms.emplace_back(request_of(own));
    arm.label = shown_variation(key_, {value});
    arm.program = key_ == "program" ? value : program_;  // only that program knows its workloads
    if (revisions_) {
      arm = revisions_->on_side(arms.size() - 1, arm);
    } else if (arm.program.empty() && !is_python_workload(arm.workload)) {
      choose_workload(arm);  // a Python file is run only where its arm runs
    }
  }
  return arms;
}

}  // namespace stepbench::cli
