#include "stepbench/harness/git/git.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "stepbench/support/errors.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench::git {
namespace {

namespace fs = std::filesystem;

ChildOutput attempt(const ChildOptions& options, const std::vector<std::string>& words) {
  std::vector<std::string> command{"git", "--no-optional-locks", "-c", "core.splitIndex=false"};
  command.insert(command.end(), words.begin(), words.end());
  return run_child(std::move(command), options);
}

bool is_in_repository(fs::path folder) {
  std::error_code ignored;
  for (; !fs::exists(folder / ".git", ignored); folder = folder.parent_path()) {
    if (!folder.has_relative_path()) return false;
  }
  return true;
}

std::optional<std::string> find_commit(const Place& place, const std::string& revision) {
  const ChildOutput found =
      attempt({place}, {"rev-parse", "--verify", "--end-of-options", revision + "^{commit}"});
  return found.failure.empty() ? std::optional{std::string{trim(found.output)}} : std::nullopt;
}

// After the command, the revision must be there under the very name that the user gave.
std::string fetch_command(const Place& place, const std::string& revision, bool shallow) {
  const std::string name = revision.substr(0, revision.find_first_of("~^"));
  const std::vector<std::string> remotes = split(ask(place, {"remote"}), '\n');
  std::string remote = std::ranges::count(remotes, "origin") > 0 || remotes.front().empty()
                           ? "origin"
                           : remotes.front();
  const bool is_hash = name.find_first_not_of("0123456789abcdef") == std::string::npos;
  std::string wanted = fmt::format("{0}:{0}", name);
  for (const std::string& known : remotes) {
    if (!name.starts_with(known + "/")) continue;
    remote = known;
    wanted = fmt::format("{}:refs/remotes/{}", name.substr(known.size() + 1), name);
  }
  if (find_commit(place, name) || (is_hash && name.size() >= 7 && name.size() < 40))
    return shallow ? "git fetch --unshallow " + shell_word(remote) : "";
  const char* depth = !shallow ? "" : name == revision ? "--depth=1 " : "--unshallow ";
  return fmt::format("git fetch {}{} {}", depth, shell_word(remote),
                     shell_word(is_hash && name.size() >= 40 ? name : wanted));
}

}  // namespace

std::string ask(const Place& place, const std::vector<std::string>& words) {
  ChildOutput done = attempt({place}, words);
  if (!done.failure.empty())
    throw InputError(fmt::format("git {} {}: {}", words.front(), done.failure, trim(done.errors)));
  if (done.output.ends_with('\n')) done.output.pop_back();
  return std::move(done.output);
}

std::vector<std::string> list(const Place& place, const std::vector<std::string>& words) {
  const std::string text = ask(place, words);
  std::vector<std::string> entries;
  for (const auto entry : std::views::split(text, '\0')) {
    if (!entry.empty()) entries.emplace_back(entry.begin(), entry.end());
  }
  return entries;
}

std::string commit_of(const fs::path& repository, const std::string& revision) {
  const Place place{repository};
  if (revision.empty()) throw InputError("a git revision is empty");
  // A clone has its other branches only under their remote's name.
  for (const std::string& name : {revision, "refs/remotes/origin/" + revision}) {
    if (name != revision && revision.starts_with("HEAD")) break;
    if (auto commit = find_commit(place, name)) return std::move(*commit);
  }
  const bool shallow = ask(place, {"rev-parse", "--is-shallow-repository"}) == "true";
  const bool can_fetch = shallow || !ask(place, {"remote"}).empty();
  const std::string command = can_fetch ? fetch_command(place, revision, shallow) : "";
  throw InputError(fmt::format("this {} has no revision {}{}",
                               shallow ? "shallow clone" : "repository", shell_quoted(revision),
                               command.empty() ? "" : ". To fetch it, run: " + command));
}

bool is_tracked(const fs::path& file) {
  std::error_code ignored;
  return fs::exists(file, ignored) &&
         attempt({{fs::absolute(file).parent_path()}},
                 {"ls-files", "--error-unmatch", "--", file.filename()})
             .failure.empty();
}

std::optional<GitState> state_for(const std::string& workload) {
  std::error_code ignored;
  const fs::path file = fs::absolute(workload.substr(0, workload.rfind(':')), ignored);
  const fs::path folder = file.extension() == ".py" && fs::exists(file, ignored)
                              ? file.parent_path()
                              : fs::current_path(ignored);
  if (folder.empty() || !is_in_repository(folder)) return std::nullopt;
  try {
    const ChildOutput status =
        attempt({.place = {folder}, .patience = std::chrono::seconds{5}},
                {"status", "--porcelain=v2", "--branch", "--no-ahead-behind", "-uno"});
    constexpr std::string_view heading = "# branch.oid ";
    GitState state;
    for (const std::string& line : split(status.output, '\n')) {
      if (line.starts_with(heading) && !line.ends_with("(initial)"))
        state.commit = line.substr(heading.size());
      state.dirty |= !line.empty() && !line.starts_with('#');
    }
    return status.failure.empty() && !state.commit.empty() ? std::optional{state} : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;  // git is not installed
  }
}

}  // namespace stepbench::git
