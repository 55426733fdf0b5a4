#include "stepbench/harness/git/revisions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "stepbench/harness/git/copy_tree.hpp"
#include "stepbench/harness/git/git.hpp"
#include "stepbench/support/environment.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench::git {
namespace {

namespace fs = std::filesystem;

void stop_if_interrupted() {
  if (interrupted()) throw Error("interrupted");
}

}  // namespace

Revisions::Revisions(const std::vector<std::string>& revisions, const std::string& build) try
    : repository_{fs::canonical(ask({}, {"rev-parse", "--show-toplevel"}))},
      built_{!build.empty()} {
  worktrees_ = {repository_};
  for (const std::string& line :
       split(ask({repository_}, {"worktree", "list", "--porcelain"}), '\n')) {
    constexpr std::string_view label = "worktree ";
    if (line.starts_with(label)) worktrees_.push_back(line.substr(label.size()));
  }
  for (const std::string& revision : revisions) {
    const bool current = revision == working_tree;
    const GitState state{commit_of(repository_, current ? "HEAD" : revision),
                         current && state_for().value_or(GitState{}).dirty};
    sides_.push_back({current ? "the working tree" : "git=" + revision, state});
  }
  const bool has_working_tree = std::ranges::count(revisions, working_tree) > 0;
  for (std::size_t side = 0; side < revisions.size(); ++side) {
    if (revisions[side] == working_tree) {
      copy_working_tree(repository_, root_of(side));
    } else {
      copy_commit(repository_, sides_[side].git.value().commit, root_of(side));
      // Untracked files stay when git changes branches. But new code is part of the working tree.
      copy_untracked(repository_, root_of(side), !has_working_tree);
    }
    stop_if_interrupted();
    fs::create_directories(place(side).folder);
    if (!build.empty()) run_build(side, build);
    link_ignored(repository_, root_of(side));  // last, so that no build writes through a link
  }
} catch (const fs::filesystem_error& error) {
  throw Error(fmt::format("cannot copy the repository: {}", error.what()));
}

void Revisions::run_build(std::size_t side, const std::string& build) const {
  const ChildOutput done = run_child({"/bin/sh", "-c", build}, {place(side), true});
  stop_if_interrupted();
  if (!done.failure.empty())
    throw Error(fmt::format("the build command {} for {}", done.failure, sides_[side].name));
}

fs::path Revisions::root_of(std::size_t side) const {
  return folder_.path() / std::string(1, static_cast<char>('a' + side)) / repository_.filename();
}

fs::path Revisions::path_on_side(std::size_t side, const fs::path& path) const {
  const fs::path whole = fs::weakly_canonical(fs::absolute(path));
  const fs::path within = whole.lexically_relative(repository_);
  return *within.begin() == ".." ? whole : (root_of(side) / within).lexically_normal();
}

Place Revisions::place(std::size_t side) const {
  std::vector<std::string> python_path;
  for (const std::string& entry : split(environment("PYTHONPATH"), ':')) {
    if (!entry.empty()) python_path.push_back(fs::absolute(entry));
  }
  const fs::path folder = path_on_side(side, ".");
  // python/stepbench/_sides/sitecustomize.py redirects imports by the first four.
  return {folder,
          {{"STEPBENCH_REPOSITORY", repository_},
           {"STEPBENCH_SIDE", root_of(side)},
           {"STEPBENCH_WORKTREES", join(worktrees_, "\n")},
           {"STEPBENCH_BUILT", built_ ? "1" : ""},
           {"PYTHONPATH", join(python_path, ":")},
           {"PWD", folder},
           {"GIT_DIR", ""},
           {"GIT_INDEX_FILE", ""},
           {"GIT_WORK_TREE", ""}}};
}

WorkloadRequest Revisions::on_side(std::size_t side, WorkloadRequest request) const {
  request.place = place(side);
  request.label = sides_[side].name;
  if (is_python_workload(request.workload)) {
    const std::string file = request.workload.substr(0, request.workload.rfind(':'));
    if (file.ends_with(".py") && (file.starts_with('/') || file.starts_with("..")))
      request.workload.replace(0, file.size(), path_on_side(side, file));
    if (file.ends_with(".py") &&
        !path_on_side(side, file).string().starts_with(root_of(side).string()) && is_tracked(file))
      throw InputError(fmt::format(
          "{} belongs to another repository than the current folder's. To compare that one's "
          "revisions, run this there. To measure this one with it, use a copy that git does not "
          "track",
          file));
    return request;
  }
  const fs::path program =
      path_on_side(side, request.program.empty() ? "/proc/self/exe" : request.program);
  if (!program.string().starts_with(root_of(side).string()))
    throw InputError(fmt::format(
        "every revision would run the same program's {}. Give --build COMMAND, and --program FILE "
        "for the bench program that it builds",
        request.workload));
  if (!fs::exists(program))
    throw InputError(fmt::format("{} has no {}. Give --build COMMAND to build it", request.label,
                                 program.lexically_relative(root_of(side)).string()));
  request.program = program;
  return request;
}

}  // namespace stepbench::git
