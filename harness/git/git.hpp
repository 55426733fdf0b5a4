#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "stepbench/result/suite.hpp"
#include "stepbench/support/child_process.hpp"

// Asks the user's own git. Nothing here changes a repository, not even its index.
namespace stepbench::git {

/// What the command prints, without its last line break. Throws InputError with git's own message.
std::string ask(const Place& place, const std::vector<std::string>& words);

/// The entries that a command with -z prints.
std::vector<std::string> list(const Place& place, const std::vector<std::string>& words);

/// The full name of the commit. Throws InputError, with the command that fetches a missing one.
std::string commit_of(const std::filesystem::path& repository, const std::string& revision);

/// Whether any repository tracks the file.
bool is_tracked(const std::filesystem::path& file);

/// Of the repository around the file of a workload named FILE.py:FUNCTION, or else around the
/// current folder. Empty outside one, without git, or where git takes over five seconds.
std::optional<GitState> state_for(const std::string& workload = {});

}  // namespace stepbench::git
