#pragma once

#include <memory>

#include "stepbench/tracers/sampler/sampler.hpp"

namespace stepbench::python {

/// Reads the Python stack of the calling thread, which holds the GIL now, from another thread that
/// never takes it. Null where this interpreter's frames cannot be read. `hide_callers` leaves out
/// the frames that are running now.
std::shared_ptr<StackSource> make_frame_reader(bool hide_callers);

}  // namespace stepbench::python
