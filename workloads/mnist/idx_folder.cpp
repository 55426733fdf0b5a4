#include "stepbench/workloads/mnist/idx_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <vector>

#include "stepbench/support/errors.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench::mnist {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> entries(const fs::path& folder) {
  std::vector<fs::path> paths;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator{folder, ignored}) {
    if (!entry.path().filename().string().starts_with('.')) paths.push_back(entry.path());
  }
  std::ranges::sort(paths);  // puts a plain file before its gzipped copy
  return paths;
}

// The pairs directly in `folder`, by what their names start with: "train-", "t10k-".
std::map<std::string, IdxPair> pairs_in(const fs::path& folder) {
  std::map<std::string, IdxPair> pairs;
  std::error_code ignored;
  for (fs::path path : entries(folder)) {
    std::string name = lower_case(path.filename().string());
    std::ranges::replace(name, '.', '-');
    std::ranges::replace(name, '_', '-');
    if (name.ends_with("-gz")) name.resize(name.size() - 3);
    const bool images = name.ends_with("images-idx3-ubyte");
    if (!images && !name.ends_with("labels-idx1-ubyte")) continue;
    // Archive tools often unpack a file into a folder of the same name.
    if (const auto inside = entries(path); inside.size() == 1) path = inside.front();
    if (fs::is_directory(path, ignored)) continue;
    IdxPair& pair =
        pairs[name.substr(0, name.size() - std::string_view{"images-idx3-ubyte"}.size())];
    fs::path& slot = images ? pair.images : pair.labels;
    if (slot.empty()) slot = path;
  }
  return pairs;
}

fs::path folder_with_data(const fs::path& top) {
  std::vector<fs::path> level{top};
  for (int depth = 0; depth <= 2; ++depth) {
    std::vector<std::string> found;
    std::vector<fs::path> below;
    for (const fs::path& folder : level) {
      if (!pairs_in(folder).empty()) found.push_back(folder.string());
      std::ranges::copy(entries(folder), std::back_inserter(below));
    }
    if (found.size() == 1) return found.front();
    for (const std::string& folder : found) {
      if (fs::path{folder} == top / "MNIST" / "raw") return folder;
    }
    if (!found.empty())
      throw InputError("there is more than one data set; name one of: " + join(found, ", "));
    level = std::move(below);
  }
  throw InputError(fmt::format(
      "{} holds no IDX files, such as train-images-idx3-ubyte.gz and train-labels-idx1-ubyte.gz",
      top.string()));
}

}  // namespace

IdxFolder find_idx_files(const fs::path& folder) {
  std::error_code ignored;
  if (!fs::is_directory(folder, ignored)) {
    throw InputError(
        fmt::format("data: {} {}", folder.string(),
                    fs::exists(folder, ignored) ? "is not a folder" : "does not exist"));
  }
  const fs::path place = folder_with_data(folder);
  std::vector<IdxPair> train;
  std::vector<IdxPair> test;
  for (const auto& [prefix, pair] : pairs_in(place)) {
    if (pair.labels.empty())
      throw InputError(pair.images.string() + " has no labels file beside it");
    if (pair.images.empty())
      throw InputError(pair.labels.string() + " has no images file beside it");
    (prefix.ends_with("t10k-") || prefix.ends_with("test-") ? test : train).push_back(pair);
  }
  if (train.size() > 1 || test.size() > 1) {
    throw InputError(place.string() + " holds more than one data set; give each its own folder");
  }
  if (train.empty()) return {test.front(), std::nullopt};
  return {train.front(), test.empty() ? std::nullopt : std::optional{test.front()}};
}

}  // namespace stepbench::mnist
