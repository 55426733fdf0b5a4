#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "stepbench/trace/samples.hpp"
#include "stepbench/tracers/collect/code_file.hpp"

namespace stepbench::sampler {

enum class LibraryKind : std::uint8_t {
  interpreter,
  framework,
  runtime,  ///< works for whoever calls it: libc, an allocator, OpenMP
  other,
};

/// Classifies a library by its path alone.
LibraryKind kind_of_library(std::string_view path);

Category row_of(LibraryKind kind);

/// The code that is loaded in this process when the map is made.
class CodeMap {
 public:
  CodeMap();

  bool has_interpreter() const { return has_interpreter_; }

  /// The library that a sample with these registers counts for. `stack` holds the words at the top
  /// of its stack.
  CodeSite site_of(const collect::Registers& registers, std::span<const std::uint64_t> stack);

 private:
  struct Segment {
    std::uintptr_t begin;
    std::uintptr_t end;
    std::uintptr_t file_offset;
    std::string path;
    std::string name;
    LibraryKind kind;
  };

  const Segment* find(std::uintptr_t address) const;
  const Segment* find_caller(collect::Registers registers, std::span<const std::uint64_t> stack);
  const Segment* guess_caller(std::span<const std::uint64_t> stack) const;

  std::vector<Segment> segments_;  // in order of address
  std::map<std::string, std::unique_ptr<collect::CodeFile>> files_;
  std::vector<std::uintptr_t> copy_routines_;
  bool has_interpreter_ = false;
};

}  // namespace stepbench::sampler
