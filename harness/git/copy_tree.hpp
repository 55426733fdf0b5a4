#pragma once

#include <filesystem>
#include <string>

// Copies of a repository's files, in new folders. Each copy is a small repository of its own that
// borrows the objects, so git works there, and the user's repository never learns of it.
namespace stepbench::git {

/// The files of a commit, with those of the submodules that are checked out.
void copy_commit(const std::filesystem::path& repository, const std::string& commit,
                 const std::filesystem::path& to);

/// The tracked files as they are now, and the untracked Python files that git does not ignore.
void copy_working_tree(const std::filesystem::path& repository, const std::filesystem::path& to);

/// Copies the untracked files that `to` lacks, and links the large ones.
void copy_untracked(const std::filesystem::path& repository, const std::filesystem::path& to,
                    bool with_python);

/// Links what git ignores and `to` lacks, such as data and weights. Compiled code is left out,
/// since it was built from another version.
void link_ignored(const std::filesystem::path& repository, const std::filesystem::path& to);

}  // namespace stepbench::git
