#include "stepbench/support/install_paths.hpp"

#include <dlfcn.h>

namespace stepbench {

std::filesystem::path library_folder() {
  static const char inside = 0;
  Dl_info library{};
  dladdr(&inside, &library);
  return std::filesystem::weakly_canonical(library.dli_fname).parent_path();
}

std::filesystem::path presets_folder() {
  const std::filesystem::path in_build_tree = library_folder() / "presets";
  return exists(in_build_tree) ? in_build_tree : library_folder() / STEPBENCH_LIB_TO_PRESETS;
}

}  // namespace stepbench
