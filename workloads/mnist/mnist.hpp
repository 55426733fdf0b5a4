#pragma once

#include "stepbench/harness/registry.hpp"

namespace stepbench::mnist {

WorkloadSpec mlp_spec();
WorkloadSpec cnn_spec();

}  // namespace stepbench::mnist
