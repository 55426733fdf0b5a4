#pragma once

#include "stepbench/ledger/prediction/change.hpp"
#include "stepbench/ledger/prediction/model.hpp"

namespace stepbench::prediction {

/// The steady step after a change. Throws Refused if the trace cannot support that, and InputError
/// for a name that it does not have.
Prediction predict(const Model& model, const Change& change);

/// The same without the range, the limit and the assumptions, in a fraction of the time.
Prediction predict_roughly(const Model& model, const Change& change);

}  // namespace stepbench::prediction
