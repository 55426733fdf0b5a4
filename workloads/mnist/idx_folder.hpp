#pragma once

#include "stepbench/workloads/mnist/idx_reader.hpp"

namespace stepbench::mnist {

struct IdxFolder {
  IdxPair train;
  std::optional<IdxPair> test;  ///< empty where there is only one pair
};

/// Finds the IDX files in `folder`, or up to two levels below it, as under torchvision's MNIST/raw.
/// Names may be spelled train-images-idx3-ubyte or train-images.idx3-ubyte, with .gz or not.
/// Throws InputError if there are none, one lacks its partner, or the choice is ambiguous.
IdxFolder find_idx_files(const std::filesystem::path& folder);

}  // namespace stepbench::mnist
