#pragma once

// What the rules on a comparison of saved results share.

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "stepbench/result/result.hpp"

namespace stepbench::rules {

/// Calls `visit(old, new)` for each pair, where the result compares saved results.
void for_each_saved_pair(const Result& result,
                         const std::function<void(const Result&, const Result&)>& visit);

/// An arm's own name, without " (old)" or " (new)".
std::string own_name(const Result& arm);

/// Adds "cpu was 'A' and is 'B'" for each setting that differs. One that a side lacks is skipped,
/// since other tools' files have few.
void add_differences(const Settings& before, const Settings& after,
                     std::set<std::string>& differences);

/// A finding that lists `items` after `what`, or nothing if there are none.
std::optional<Finding> caveat(const Result& result, const char* code, std::string_view what,
                              const std::set<std::string>& items, const char* remedy);

}  // namespace stepbench::rules
