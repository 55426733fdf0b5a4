#include "stepbench/report/own_files.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <regex>

#include "stepbench/harness/analysis/load.hpp"
#include "stepbench/report/folded_stacks.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/text_stream.hpp"

namespace stepbench {
namespace {

constexpr std::array run_files{"result.json", "trace.json"};
constexpr std::array view_files{"steps.csv", "ops.csv", "stacks.folded", "report.html"};

std::string start_of_file(const std::filesystem::path& file, std::size_t bytes) {
  std::string start(bytes, '\0');
  start.resize(
      std::ifstream{file, std::ios::binary}.read(start.data(), std::ssize(start)).gcount());
  return start;
}

// Folded stacks have no heading, but can be made again from the result beside them.
bool are_own_stacks(const std::filesystem::path& file) {
  try {
    const Result result = load(file.parent_path() / "result.json");
    if (!result.collected || result.collected->stacks.empty()) return false;
    const std::string own =
        text_written_by([&](std::ostream& out) { write_folded_stacks(*result.collected, out); });
    return start_of_file(file, own.size() + 1) == own;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

bool is_own_file(const std::filesystem::path& file) {
  static const std::regex result{R"(^\{\s*"format": \d+,\s*"kind": ")"};
  static const std::regex trace{R"(^\{\s*"displayTimeUnit": "ns",\s*"stepbench": \{)"};
  static const std::regex table{
      R"(^(rank,trace,)?(index,name,wall_ns,device_busy_ns|name,category,count,self_ns),)"};
  std::error_code ignored;
  if (!is_regular_file(symlink_status(file, ignored))) return false;
  if (file.extension() == ".folded") return are_own_stacks(file);
  const std::string start = start_of_file(file, 128);
  if (file.filename() == "result.json") return std::regex_search(start, result);
  if (file.filename() == "trace.json") return std::regex_search(start, trace);
  if (file.extension() == ".csv") return std::regex_search(start, table);
  return start.starts_with("<!doctype html>") &&
         start_of_file(file, 1 << 16).find(" · stepbench</title>\n<style>") != std::string::npos;
}

bool is_taken(const std::filesystem::path& path) {
  std::error_code ignored;
  return exists(symlink_status(path, ignored));
}

bool is_among(const std::filesystem::path& file, const std::vector<std::filesystem::path>& files) {
  return std::ranges::any_of(files, [&](const std::filesystem::path& other) {
    std::error_code ignored;
    return equivalent(file, other, ignored);
  });
}

std::filesystem::path own_place_for(std::filesystem::path file) {
  while (is_taken(file) && !is_own_file(file))
    file.replace_filename("stepbench-" + file.filename().string());
  return file;
}

bool holds_a_run(const std::filesystem::path& folder) {
  return std::ranges::any_of(run_files,
                             [&](const char* name) { return is_own_file(folder / name); });
}

bool has_foreign_run_file(const std::filesystem::path& folder) {
  return std::ranges::any_of(run_files, [&](const char* name) {
    return is_taken(folder / name) && !is_own_file(folder / name);
  });
}

std::vector<std::filesystem::path> own_files_in(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  files.reserve(view_files.size() + run_files.size());
  for (const char* name : view_files) files.push_back(own_place_for(folder / name));
  for (const char* name : run_files) files.push_back(folder / name);
  std::erase_if(files, [](const std::filesystem::path& file) { return !is_own_file(file); });
  return files;
}

}  // namespace stepbench
