#pragma once

#include <vector>

#include "stepbench/ledger/prediction/model.hpp"

namespace stepbench::prediction {

/// Tries the usual remedies, and the largest parts of the step at twice their speed. Returns those
/// that gain most, the best first, and then a few that touch much work and gain nothing.
std::vector<Prediction> survey(const Model& model);

}  // namespace stepbench::prediction
