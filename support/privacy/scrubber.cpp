#include "stepbench/support/privacy/scrubber.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>
#include <filesystem>

#include "stepbench/support/environment.hpp"
#include "stepbench/support/privacy/hidden.hpp"
#include "stepbench/support/privacy/quoted_values.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench::privacy {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t nowhere = std::string::npos;
constexpr std::string_view url_ends = " \t\r\n\"'`<>";
constexpr std::string_view path_ends = " \t\r\n\"'`<>()[]{},;:";

fs::path current_folder() {
  std::error_code ignored;
  return fs::current_path(ignored);
}

// A step may change the current folder.
const fs::path folder_at_start = current_folder();

fs::path repository_around(fs::path folder) {
  std::error_code ignored;
  while (folder.has_relative_path() && !fs::exists(folder / ".git", ignored))
    folder = folder.parent_path();
  return folder;
}

bool is_alphanumeric(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0; }

// These identify nobody, and are ordinary words in the names of ops and files.
bool is_common_name(std::string_view name) {
  constexpr std::array common{"root",   "user",  "admin", "ubuntu", "debian", "localhost", "runner",
                              "python", "bench", "build", "train",  "test",   "main",      "worker",
                              "host",   "node",  "model", "data",   "app",    "adam",      "max",
                              "bert",   "sam",   "gpu",   "cpu"};
  return name.size() < 3 || std::ranges::count(common, lower_case(name)) > 0;
}

std::size_t find_word(std::string_view text, std::string_view word, std::size_t from = 0) {
  for (std::size_t at = text.find(word, from); at != nowhere; at = text.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || !is_alphanumeric(text[at - 1])) &&
        (end == text.size() || !is_alphanumeric(text[end])))
      return at;
  }
  return nowhere;
}

bool is_kernel_file(std::string_view path) {
  return path.starts_with("/proc/") || path.starts_with("/sys/") ||
         (path.starts_with("/dev/") && path.find('/', 5) == nowhere);
}

bool is_surely_a_path(std::string_view text) {
  constexpr std::array tops{"home",     "Users",   "root",  "tmp",      "usr",     "opt",
                            "var",      "mnt",     "media", "srv",      "scratch", "lustre",
                            "gpfs",     "fsx",     "data",  "datasets", "work",    "workspace",
                            "projects", "storage", "nfs",   "private"};
  constexpr std::array extensions{".py",  ".pyc", ".ipynb",      ".so",   ".cpp",  ".cc",
                                  ".cu",  ".h",   ".hpp",        ".json", ".onnx", ".pt",
                                  ".pth", ".pb",  ".csv",        ".txt",  ".gz",   ".npy",
                                  ".jpg", ".png", ".safetensors"};
  const std::vector<std::string> parts = split(text, '/');
  return parts.size() > 2 &&
         (std::ranges::count(tops, parts[1]) > 0 ||
          std::ranges::count(extensions, fs::path{parts.back()}.extension().string()) > 0 ||
          (!parts[1].empty() && access(("/" + parts[1] + "/" + parts[2]).c_str(), F_OK) == 0));
}

// In an error, only the names of devices and of ONNX's nodes are taken for no path.
bool may_be_a_path(std::string_view text) {
  const std::size_t last = text.rfind('/') + 1;
  return last > 1 &&
         (last == text.size() || std::isupper(static_cast<unsigned char>(text[last])) == 0);
}

}  // namespace

Scrubber::Scrubber()
    : secrets_{known_secrets(Secrecy::likely)},
      possible_secrets_{known_secrets(Secrecy::possible)},
      home_{environment("HOME")} {
  utsname system{};
  uname(&system);
  const std::string host = system.nodename;
  for (const std::string& name : {host, host.substr(0, host.find('.')), environment("USER"),
                                  environment("LOGNAME"), fs::path{home_}.filename().string()}) {
    if (!is_common_name(name)) identities_.push_back(name);
  }
  const fs::path here = current_folder();
  for (const fs::path& folder : {folder_at_start, here, repository_around(here)}) {
    const std::string project = (folder / "").string();
    // Paths from a folder such as /home would still begin with a user's name.
    if (folder.has_relative_path() && !home_.starts_with(project)) projects_.push_back(project);
  }
}

std::string Scrubber::without_folder(std::string_view path) const {
  for (const std::string_view marker : {"/site-packages/", "/dist-packages/", "/lib/python3"}) {
    const std::size_t at = path.rfind(marker);
    if (at != nowhere) return std::string{path.substr(at + marker.rfind('/', 5) + 1)};
  }
  if (is_kernel_file(path)) return std::string{path};
  std::string whole = (fs::path{path} / "").lexically_normal().string();
  if (whole.starts_with("../")) whole = (current_folder() / whole).lexically_normal().string();
  if (!whole.starts_with('/')) return std::string{path};
  for (const std::string& project : projects_) {
    if (whole == project) return ".";
    if (whole.starts_with(project))
      return whole.substr(project.size(), whole.size() - project.size() - 1);
  }
  const fs::path file = fs::path{whole}.parent_path();
  const std::string folder = file.parent_path().string();
  if (file == home_ || folder == "/home" || folder == "/Users") return hidden(file.string());
  return hidden(folder) + "/" + file.filename().string();
}

std::string Scrubber::path(std::string_view path) const {
  if (path.find("://") != nowhere) return name(path);
  return without_known(without_folder(path), false);
}

// A path ends at a space, unless that is in a folder that we know, or the path is in quotes.
std::size_t Scrubber::path_length(std::string_view text, char before) const {
  const std::size_t closing = before == '\'' || before == '"' ? text.find(before) : nowhere;
  if (closing < text.find_first_of(":\n")) return closing;
  std::size_t known = text.starts_with(home_) ? home_.size() : 0;
  for (const std::string& project : projects_) {
    if (text.starts_with(std::string_view{project}.substr(0, project.size() - 1)))
      known = std::max(known, project.size() - 1);
  }
  return std::min(text.find_first_of(path_ends, known), text.size());
}

std::string Scrubber::without_places(std::string_view text, bool any_path) const {
  std::string safe;
  for (std::size_t slash = text.find('/'); slash != nowhere; slash = text.find('/')) {
    if (text.substr(0, slash).ends_with("..")) slash -= 2;
    safe += text.substr(0, slash);
    text.remove_prefix(slash);
    std::size_t length = 1;
    if (text.starts_with("//") && safe.ends_with(':')) {
      length = std::min(text.find_first_of(url_ends), text.size());
      safe += "//" + hidden(text.substr(2, length - 2));
    } else if (safe.empty() || safe.back() == '=' || safe.back() == '@' ||
               path_ends.find(safe.back()) != nowhere) {
      length = path_length(text, safe.empty() ? ' ' : safe.back());
      const std::string_view path = text.substr(0, length);
      const bool is_path = path.starts_with("../") || is_surely_a_path(path) || path == home_ ||
                           (any_path && may_be_a_path(path));
      safe += is_path ? without_folder(path) : path;
    } else {
      length = text.find('/') + 1;
      safe += text.substr(0, length);
    }
    text.remove_prefix(length);
  }
  return safe.append(text);
}

std::string Scrubber::without_known(std::string text, bool in_error) const {
  for (const std::string& secret : in_error ? possible_secrets_ : secrets_) {
    if (text.find(secret) != nowhere) boost::replace_all(text, secret, hidden(secret));
  }
  for (const std::string& name : identities_) {
    for (std::size_t at = 0; (at = find_word(text, name, at)) != nowhere;) {
      // A short name could be that of an op, so it counts only as a folder.
      const bool counts =
          name.size() >= 5 || text.compare(at + name.size(), 1, "/") == 0 || in_error;
      const std::string stand_in = counts ? hidden(name) : name;
      text.replace(at, name.size(), stand_in);
      at += stand_in.size();
    }
  }
  return text;
}

std::string Scrubber::name(std::string_view text) const {
  return without_known(without_places(text, false), false);
}

std::string Scrubber::message(std::string_view text) const {
  return without_quoted_values(without_known(without_places(text, true), true));
}

bool Scrubber::has_identity(std::string_view text) const {
  return std::ranges::any_of(
      identities_, [&](const std::string& name) { return find_word(text, name) != nowhere; });
}

}  // namespace stepbench::privacy
