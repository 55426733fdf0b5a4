#pragma once

#include "stepbench/support/errors.hpp"

namespace stepbench::prediction {

/// The trace cannot support a prediction. The message says why.
class Refused : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace stepbench::prediction
