#pragma once

#include <filesystem>

// These paths are relative to the library's own, so that an installed tree can be moved.
namespace stepbench {

/// The folder of the stepbench library, which also holds the modules that it loads.
std::filesystem::path library_folder();

/// The folder of the config presets.
std::filesystem::path presets_folder();

}  // namespace stepbench
