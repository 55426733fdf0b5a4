#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "stepbench/harness/workload_request.hpp"
#include "stepbench/result/suite.hpp"
#include "stepbench/support/interrupt.hpp"
#include "stepbench/support/private_folder.hpp"

namespace stepbench::git {

/// In place of a revision: the files as they are now, with uncommitted changes.
inline constexpr std::string_view working_tree = ".";

/// Versions of the repository around the current folder, each in a temporary folder for as long as
/// this exists. The working tree is copied too, so that no build or benchmark writes into it, and
/// so that all sides have paths of the same length.
class Revisions {
 public:
  /// Runs the shell command `build`, if there is one, in each. Throws InputError for a revision
  /// that is not there, and Error for a build that fails or is interrupted.
  Revisions(const std::vector<std::string>& revisions, const std::string& build);

  const std::vector<SuiteSide>& sides() const { return sides_; }

  /// For a process that is to see that side where the user sees the working tree.
  Place place(std::size_t side) const;

  /// The request, with that side's place, files and program. Throws InputError for a compiled
  /// workload whose program would be the same on all sides.
  WorkloadRequest on_side(std::size_t side, WorkloadRequest request) const;

 private:
  std::filesystem::path root_of(std::size_t side) const;
  std::filesystem::path path_on_side(std::size_t side, const std::filesystem::path& path) const;
  void run_build(std::size_t side, const std::string& build) const;

  InterruptGuard until_removed_;
  std::filesystem::path repository_;
  bool built_;
  std::vector<std::string> worktrees_;
  PrivateFolder folder_;
  std::vector<SuiteSide> sides_;
};

}  // namespace stepbench::git
