#pragma once

#include <filesystem>
#include <string>

#include "stepbench/tracers/record/recording.hpp"

// The steps and ops of a Python program, which sitecustomize.py finds from within it.
namespace stepbench::record {

/// Writes the script into `folder`. Returns the PYTHONPATH that makes Python run it.
std::string install_python_script(const std::filesystem::path& folder);

/// Adds what the script left in `folder`, of the process that made the most steps.
void add_python_steps(const std::filesystem::path& folder, Recording& recording);

}  // namespace stepbench::record
