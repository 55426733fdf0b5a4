#pragma once

#include <string>
#include <vector>

#include "stepbench/result/result.hpp"

// The words in which every report describes a breakdown.
namespace stepbench {

/// What the rows are of, such as "one mean measured step".
std::string breakdown_title(const Result& result);

/// Whether the row has time enough to list. Fitting leaves traces in rows that had none.
bool shows_row(const Result& result, Category row);

/// Phrases on how it was made: what was taken out, and how close the replay came.
std::vector<std::string> basis_phrases(const Result& result);

/// "the split is uncertain: ...", or "" if it is not.
std::string doubt_text(const Result& result);

/// The critical path's share in each place, such as "device 71%". Empty if there is none.
std::vector<std::string> path_phrases(const Result& result);

/// Whether the path leaves the step's own thread for long enough to list its parts.
bool path_has_detail(const Result& result);

std::string place_text(const PathPart& part);

}  // namespace stepbench
