#include "stepbench/harness/git/copy_tree.hpp"

#include <unistd.h>

#include <fstream>

#include "stepbench/harness/git/git.hpp"
#include "stepbench/support/interrupt.hpp"
#include "stepbench/support/name_pattern.hpp"

namespace stepbench::git {
namespace {

namespace fs = std::filesystem;

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

// Returns a place in which git uses the copy's index.
Place start_copy(const fs::path& repository, const std::string& commit, const fs::path& to) {
  const fs::path own = to / ".git";
  const auto original = [&](const char* name) {
    return repository / ask({repository}, {"rev-parse", "--git-path", name});
  };
  fs::create_directories(own / "objects/info");
  fs::create_directories(own / "refs");
  std::ofstream{own / "HEAD"} << commit << '\n';
  std::ofstream{own / "objects/info/alternates"} << original("objects").string() << '\n';
  if (commit.size() > 40)
    std::ofstream{own / "config"}
        << "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n";
  for (const char* name : {"shallow", "packed-refs"}) {
    if (const fs::path file = original(name); is_there(file)) fs::copy_file(file, own / name);
  }
  // Some builds take their version from the tags.
  if (const fs::path tags = original("refs/tags"); fs::is_directory(tags))
    fs::copy(tags, own / "refs/tags", fs::copy_options::recursive);
  Place place{repository, {{"GIT_INDEX_FILE", own / "index"}}};
  ask(place, {"read-tree", commit});
  return place;
}

void copy_entry(const fs::path& from, const fs::path& to, bool may_link) {
  constexpr std::uintmax_t large_bytes = 16 << 20;
  fs::create_directories(to.parent_path());
  if (fs::is_symlink(from)) {
    fs::copy_symlink(from, to);
  } else if (fs::is_regular_file(from) && !(may_link && fs::file_size(from) > large_bytes)) {
    fs::copy_file(from, to);
  } else {
    fs::create_symlink(from, to);
  }
}

bool is_built(const fs::path& path) {
  static constexpr NamePattern names[] = {"*.so",    "*.so.*", "*.o",           "*.a",
                                          "*.cubin", "*.pyc",  "CMakeCache.txt"};
  if (any_match(names, path.filename().string())) return true;
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored) || access(path.c_str(), X_OK) != 0) return false;
  std::string start(4, '\0');
  std::ifstream{path, std::ios::binary}.read(start.data(), 4);
  return start == "\177ELF";
}

bool is_environment_or_build(const fs::path& folder) {
  return is_there(folder / "pyvenv.cfg") || is_there(folder / "CMakeCache.txt");
}

// A data set may have millions of files, so only the first of a folder's are looked at.
bool holds_built_files(const fs::path& path) {
  std::error_code error;
  if (!fs::is_directory(path, error)) return is_built(path);
  if (is_environment_or_build(path)) return true;
  int left = 2000;
  for (fs::recursive_directory_iterator entry{path, error}, end;
       !error && entry != end && left-- > 0; entry.increment(error)) {
    if (entry->path().filename() == "__pycache__") entry.disable_recursion_pending();
    if (is_built(entry->path())) return true;
  }
  return false;
}

// A link in a copy may lead back into the user's tree, where nothing may be added.
bool can_add(const fs::path& root, const fs::path& name) {
  fs::path path = root;
  for (const fs::path& part : name.parent_path()) {
    path /= part;
    if (fs::is_symlink(path) || (is_there(path) && !fs::is_directory(path))) return false;
  }
  return !is_there(root / name);
}

}  // namespace

void copy_commit(const fs::path& repository, const std::string& commit, const fs::path& to) {
  const Place place = start_copy(repository, commit, to);
  ask(place, {"checkout-index", "--all", "--prefix=" + to.string() + "/"});
  for (const std::string& entry : list(place, {"ls-files", "--stage", "-z"})) {
    constexpr std::string_view submodule = "160000 ";
    const std::string name = entry.substr(entry.find('\t') + 1);
    if (!entry.starts_with(submodule) || !is_there(repository / name / ".git")) continue;
    const std::string own = entry.substr(submodule.size(), commit.size());
    try {
      copy_commit(repository / name, commit_of(repository / name, own), to / name);
    } catch (const InputError& error) {
      throw InputError("in the submodule " + name + ": " + error.what());
    }
  }
}

void copy_working_tree(const fs::path& repository, const fs::path& to) {
  start_copy(repository, commit_of(repository, "HEAD"), to);
  for (const std::string& name : list({repository}, {"ls-files", "-z"})) {
    if (interrupted()) return;
    const fs::path from = repository / name;
    if (!is_there(from) || !can_add(to, name)) continue;
    if (fs::is_symlink(from) || !fs::is_directory(from)) {
      copy_entry(from, to / name, false);
    } else if (is_there(from / ".git")) {
      copy_working_tree(from, to / name);
    }
  }
  copy_untracked(repository, to, true);
}

void copy_untracked(const fs::path& repository, const fs::path& to, bool with_python) {
  for (std::string name : list({repository}, {"ls-files", "-z", "-o", "--exclude-standard"})) {
    if (interrupted()) return;
    if (name.ends_with('/')) name.pop_back();  // another repository
    const fs::path from = repository / name;
    const fs::path top = *fs::path{name}.begin();
    const bool wanted = (with_python || from.extension() != ".py") && top != "runs" &&
                        !is_environment_or_build(repository / top);
    if (wanted && can_add(to, name) && !is_built(from)) copy_entry(from, to / name, true);
  }
}

void link_ignored(const fs::path& repository, const fs::path& to) {
  static constexpr NamePattern never[] = {"__pycache__", ".*_cache", "*.egg-info", "runs"};
  for (std::string name :
       list({repository}, {"ls-files", "-z", "-oi", "--exclude-standard", "--directory"})) {
    if (name.ends_with('/')) name.pop_back();
    const fs::path from = repository / name;
    if (any_match(never, from.filename().string()) || !can_add(to, name) ||
        !fs::is_directory((to / name).parent_path()) || holds_built_files(from))
      continue;
    fs::create_symlink(from, to / name);
  }
}

}  // namespace stepbench::git
