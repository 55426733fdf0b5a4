#pragma once

#include <cstdint>

// Python reuses a freed code object's address for the next one, so what is known about an address
// holds only until the object there is freed. These functions tell when that has happened.
namespace stepbench::python {

/// Starts counting freed code objects, for the rest of the process. Needs the GIL.
void watch_code_objects();

/// A number that changes whenever a code object at `address` is freed, and now and then when
/// another is. Any thread may call it; it takes no lock and makes no system call.
std::uint32_t code_generation(std::uintptr_t address);

}  // namespace stepbench::python
