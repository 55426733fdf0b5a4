#pragma once

#include <string>
#include <vector>

#include "stepbench/support/descriptor.hpp"
#include "stepbench/workloads/mnist/idx_reader.hpp"

namespace stepbench::mnist {

/// Training examples in storage, and validation examples in memory.
struct Dataset {
  IdxPair train_files{};
  std::int64_t train_count = 0;  ///< from the start of the files
  std::vector<Record> validation{};
  std::string description{};
  std::vector<Descriptor> temporary_files{};  ///< nameless, so they vanish with the process
};

/// Reads the folder's files through once, so that a damaged file is reported before any measuring.
/// With one pair of files, the last fifth is for validation.
Dataset open_dataset(const std::filesystem::path& folder);

/// Draws 5,000 digits, always the same, and stores 4,000 as gzipped IDX files in the temporary
/// folder.
Dataset synthetic_dataset();

}  // namespace stepbench::mnist
