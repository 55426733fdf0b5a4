#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "stepbench/result/result.hpp"

// The views of a step by the parts of the program, as text that every report shows alike.
namespace stepbench {

/// It has no rows where the result lacks that view. The first column names the row; of the others,
/// the first `figures` hold numbers.
struct TextTable {
  std::vector<std::string> columns{};
  std::size_t figures = 0;
  std::vector<std::vector<std::string>> rows{};
};

TextTable costs_table(const Result& result, std::size_t most);
/// Repeated blocks are one row. It has the dearest rows, in the order of the tree.
TextTable layers_table(const Result& result, std::size_t most);
TextTable lines_table(const Result& result, std::size_t most);
TextTable groups_table(const Result& result, std::size_t most);
TextTable work_table(const Result& result, std::size_t most);
TextTable kernels_table(const Result& result, std::size_t most);

/// The end of a long path, from one of its separators on.
std::string ending_of(const std::string& path, char separator);

/// A label, and a few short phrases.
struct TextField {
  std::string label{};
  std::vector<std::string> phrases{};
};

/// The device, tokens, the whole update, and what a loop set apart. They go with the step time.
std::vector<TextField> timing_fields(const Result& result);
/// Phases, synchronisations, kernel families, FLOPs and memory.
std::vector<TextField> attribution_fields(const Result& result);

}  // namespace stepbench
