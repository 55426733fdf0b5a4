// Built in place of code_file_libdw.cpp where that library is missing.
#include "stepbench/tracers/collect/code_file.hpp"

namespace stepbench::collect {

std::unique_ptr<CodeFile> open_code_file(const std::string& /*path*/) { return nullptr; }

std::string why_no_code_files() {
  return "this build lacks elfutils' libdw, so only libraries are named; install libdw-dev and "
         "build again";
}

}  // namespace stepbench::collect
