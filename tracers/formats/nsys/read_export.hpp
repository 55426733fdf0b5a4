#pragma once

#include <vector>

#include "stepbench/tracers/formats/nsys/database.hpp"
#include "stepbench/tracers/formats/reading.hpp"

namespace stepbench::formats::nsys {

/// One trace for each process that did work. It reads only tables that describe work: others hold
/// the recorder's environment, its command line and the program's output.
std::vector<TraceFile> read_export(const Database& database, const Reading& reading);

}  // namespace stepbench::formats::nsys
