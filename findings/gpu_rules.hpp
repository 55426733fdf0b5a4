#pragma once

#include <optional>

#include "stepbench/result/result.hpp"

// Rules for a live run on a GPU.
namespace stepbench::rules {

// gpu_rules.cpp
std::optional<Finding> gpu_not_traced(const Result& result);
std::optional<Finding> gpu_records_lost(const Result& result);
std::optional<Finding> gpu_throttled(const Result& result);
std::optional<Finding> pageable_input(const Result& result);

// gpu_trap_rules.cpp
std::optional<Finding> input_copy_not_overlapped(const Result& result);
std::optional<Finding> loss_fetched_every_step(const Result& result);
std::optional<Finding> kernels_launched_one_by_one(const Result& result);

}  // namespace stepbench::rules
