#pragma once

#include <optional>

#include "stepbench/result/result.hpp"

// Rules on the analyses of each op. Each names the op that has the most at stake.
namespace stepbench::rules {

std::optional<Finding> hot_function(const Result& result);
std::optional<Finding> lock_contention(const Result& result);
std::optional<Finding> oversubscribed(const Result& result);
std::optional<Finding> thread_imbalance(const Result& result);
std::optional<Finding> spinning(const Result& result);
std::optional<Finding> below_roof(const Result& result);
std::optional<Finding> page_faults(const Result& result);
std::optional<Finding> remote_memory(const Result& result);
std::optional<Finding> memory_leak(const Result& result);
std::optional<Finding> reorders(const Result& result);

}  // namespace stepbench::rules
