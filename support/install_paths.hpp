#pragma once

#include <filesystem>

// Found from where the library itself lies, so that an installed tree can be moved.
namespace stepbench {

/// The folder of the stepbench library, which also holds the modules that it loads.
std::filesystem::path library_folder();

/// The folder of the config presets.
std::filesystem::path presets_folder();

}  // namespace stepbench
