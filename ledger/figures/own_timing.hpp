#pragma once

#include "stepbench/result/result.hpp"

namespace stepbench {

/// Lengthens each step of an imported trace to the time that the user measured for one. What the
/// trace does not cover becomes `unattributed`. Throws InputError if the steps are longer already.
void stretch_to_wall(Ns wall_ns, Result& result);

}  // namespace stepbench
