#pragma once

#include <cstdint>
#include <string_view>

namespace stepbench::python {

/// The source line of the instruction `offset` bytes into a code object, from its `co_linetable`.
/// Unlike PyCode_Addr2Line it needs no GIL, and takes any bytes. The interpreter's own
/// InternalDocs/code_objects.md and Objects/lnotab_notes.txt describe the formats.
std::int64_t line_at(std::string_view table, std::int64_t first_line, std::int64_t offset);

}  // namespace stepbench::python
