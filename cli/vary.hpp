#pragma once

#include <optional>
#include <vector>

#include "stepbench/cli/command.hpp"
#include "stepbench/harness/git/revisions.hpp"
#include "stepbench/harness/workload_request.hpp"

namespace stepbench::cli {

/// --vary, and the flags that go with --vary git.
Flags vary_flags();

/// What --vary asks for. Its key is a parameter, or workload, config, program or git. For git, this
/// checks the revisions out and builds them, and removes them again when it ends.
class Variation {
 public:
  explicit Variation(const Arguments& arguments);

  std::size_t size() const { return values_.size(); }
  bool is_git() const { return revisions_.has_value(); }

  /// As it may be published.
  std::string text() const;
  std::vector<SuiteSide> sides() const;

  /// An arm for each value, of the workload that `arguments` name. `commands` are as for
  /// `read_config`.
  std::vector<WorkloadRequest> arms_of(const Arguments& arguments,
                                       const std::vector<Command>& commands) const;

 private:
  std::string key_;
  std::vector<std::string> values_;
  std::string program_;
  std::optional<git::Revisions> revisions_;
};

}  // namespace stepbench::cli
