#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace stepbench::cuda {

/// A folder in which NVIDIA's libraries may lie. It need not exist.
struct SearchPlace {
  std::string origin{};  ///< why it is searched: "LD_LIBRARY_PATH", "toolkit", "pip", "conda", ...
  std::filesystem::path folder{};
};

/// The inputs of the search. Tests supply their own.
struct SearchContext {
  std::map<std::string, std::string> environment{};
  std::filesystem::path root = "/";
  std::filesystem::path program{};         ///< may be a Python with packages of its own
  std::filesystem::path loaded_runtime{};  ///< the libcudart in this process, if any
};

SearchContext this_process();

/// Each folder once, the likeliest to match the program's own CUDA first.
std::vector<SearchPlace> search_places(const SearchContext& context);

/// The files in `place` of a library such as "libcupti": one for each major version, newest first.
std::vector<std::filesystem::path> libraries_in(const SearchPlace& place, std::string_view library);

}  // namespace stepbench::cuda
