#include "stepbench/tracers/sampler/code_map.hpp"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <unwind.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <initializer_list>

namespace stepbench::sampler {
namespace {

// NOLINTBEGIN(performance-no-int-to-ptr): sampled addresses come as numbers

// Stacks also hold pointers to functions. A return address comes straight after a call.
bool follows_a_call([[maybe_unused]] std::uintptr_t address) {
#if defined(__x86_64__)
  const auto* code = reinterpret_cast<const unsigned char*>(address);
  const auto indirect = [&](int size) {
    return code[-size] == 0xff && (code[1 - size] & 0x38) == 0x10;
  };
  return code[-5] == 0xe8 || std::ranges::any_of(std::array{2, 3, 4, 6, 7}, indirect);
#else
  return true;
#endif
}

// libc has no symbols for its copy routines, but unwind tables give every function's start.
std::uintptr_t function_start(std::uintptr_t address) {
  return reinterpret_cast<std::uintptr_t>(
      _Unwind_FindEnclosingFunction(reinterpret_cast<void*>(address + 1)));
}

// NOLINTEND(performance-no-int-to-ptr)

std::uintptr_t address_of(void* library, const char* symbol) {
  return reinterpret_cast<std::uintptr_t>(dlsym(library, symbol));
}

std::string file_name(std::string_view path) {
  return std::string{path.substr(path.rfind('/') + 1)};
}

}  // namespace

Category row_of(LibraryKind kind) {
  if (kind == LibraryKind::interpreter) return Category::python;
  return kind == LibraryKind::framework ? Category::framework : Category::other_code;
}

LibraryKind kind_of_library(std::string_view path) {
  const std::string name = file_name(path);
  const auto named = [&](std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [&](auto start) { return name.starts_with(start); });
  };
  if (named({"libc.so", "libm.so", "libmvec", "libstdc++", "libc++", "libgcc_s", "ld-linux",
             "libpthread", "libdl.so", "librt.so", "linux-vdso", "libgomp", "libomp", "libiomp",
             "libabsl", "libprotobuf", "libtcmalloc", "libjemalloc", "libmimalloc"})) {
    return LibraryKind::runtime;
  }
  if (named({"libpython3"}) || path.find("/lib-dynload/") != path.npos) {
    return LibraryKind::interpreter;
  }
  // Only within the installed packages: a user's own folder may be named after a framework.
  const std::size_t packages = path.rfind("-packages/");
  const std::string_view inside = packages == path.npos ? "" : path.substr(packages + 10);
  const std::string_view package = inside.substr(0, inside.find('/'));
  const bool framework =
      named({"libtorch", "libc10", "libtensorflow", "libjax", "libonnxruntime"}) ||
      package == "torch" || package == "tensorflow" || package == "jaxlib" ||
      package == "jax_plugins" || package == "onnxruntime";
  return framework ? LibraryKind::framework : LibraryKind::other;
}

CodeMap::CodeMap() {
  const auto add = [](dl_phdr_info* library, std::size_t, void* segments) {
    std::error_code ignored;
    const std::string path =
        *library->dlpi_name != '\0'
            ? library->dlpi_name
            : std::filesystem::read_symlink("/proc/self/exe", ignored).string();
    for (const auto& header : std::span{library->dlpi_phdr, library->dlpi_phnum}) {
      if (header.p_type != PT_LOAD || (header.p_flags & PF_X) == 0) continue;
      const std::uintptr_t begin = library->dlpi_addr + header.p_vaddr;
      static_cast<std::vector<Segment>*>(segments)->push_back(
          {begin, begin + header.p_memsz, header.p_offset,
           path.starts_with("linux-vdso") ? std::string{collect::vdso_path} : path, file_name(path),
           kind_of_library(path)});
    }
    return 0;
  };
  dl_iterate_phdr(add, &segments_);
  std::ranges::sort(segments_, {}, &Segment::begin);

  // The interpreter may be linked into the program, under any name.
  if (const Segment* interpreter = find(address_of(RTLD_DEFAULT, "PyEval_EvalCode"))) {
    has_interpreter_ = true;
    const std::string name = interpreter->name;
    for (Segment& segment : segments_) {
      if (segment.name == name) segment.kind = LibraryKind::interpreter;
    }
  }
  if (void* libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD)) {
    copy_routines_ = {address_of(libc, "memcpy"), address_of(libc, "memmove")};
    dlclose(libc);
  }
}

const CodeMap::Segment* CodeMap::find(std::uintptr_t address) const {
  const auto found = std::ranges::upper_bound(segments_, address, {}, &Segment::end);
  return found != segments_.end() && found->begin <= address ? &*found : nullptr;
}

// Unwinds the runtime libraries' frames, as far as their tables and the copy of the stack reach.
const CodeMap::Segment* CodeMap::find_caller(collect::Registers registers,
                                             std::span<const std::uint64_t> stack) {
  constexpr int most_frames = 32;
  const collect::StackCopy copy{registers.stack, stack};
  const Segment* segment = find(registers.code);
  for (int depth = 0; depth < most_frames && segment->kind == LibraryKind::runtime; ++depth) {
    const auto [entry, added] = files_.try_emplace(segment->path);
    if (added) entry->second = collect::open_code_file(segment->path);
    if (!entry->second) break;
    // A return address may lie just past the end of the function that made the call.
    const std::uint64_t at = registers.code - (depth == 0 ? 0 : 1);
    const auto caller =
        entry->second->caller(at - segment->begin + segment->file_offset, registers, copy);
    if (!caller || find(caller->code) == nullptr) break;
    registers = *caller;
    segment = find(registers.code);
  }
  if (segment->kind != LibraryKind::runtime) return segment;
  if (const Segment* leafs = guess_caller({&registers.link, 1})) return leafs;
  return guess_caller(stack.subspan(std::min((registers.stack - copy.address) / 8, stack.size())));
}

// Take the nearest word that could be a return address. It may be left over from an earlier call.
const CodeMap::Segment* CodeMap::guess_caller(std::span<const std::uint64_t> stack) const {
  constexpr std::uintptr_t longest_call = 8;
  for (const std::uint64_t word : stack) {
    const Segment* segment = find(word);
    if (segment != nullptr && segment->kind != LibraryKind::runtime &&
        word >= segment->begin + longest_call && follows_a_call(word)) {
      return segment;
    }
  }
  return nullptr;
}

CodeSite CodeMap::site_of(const collect::Registers& registers,
                          std::span<const std::uint64_t> stack) {
  const std::uintptr_t address = registers.code;
  if (address == 0) return {.library = "(kernel)"};
  const Segment* segment = find(address);
  if (segment == nullptr) return {.library = "(generated code)"};
  if (segment->kind != LibraryKind::runtime) return {segment->name, "", row_of(segment->kind)};

  CodeSite site{.library = segment->name};
  if (const Segment* caller = find_caller(registers, stack)) {
    site.called_from = caller->name;
    site.row = row_of(caller->kind);
  }
  // One variant of the copy routine jumps into the next, which starts just after it.
  constexpr std::uintptr_t variants_within = 256;
  const std::uintptr_t start = function_start(address);
  if (std::ranges::any_of(copy_routines_,
                          [&](auto copy) { return start - copy < variants_within; })) {
    site.library = "memcpy";
    site.row = Category::transfer;
  }
  return site;
}

}  // namespace stepbench::sampler
