#include "stepbench/tracers/collect/import_patch.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <set>

namespace stepbench::collect {
namespace {

// NOLINTBEGIN(performance-no-int-to-ptr): ELF holds addresses as numbers

bool fills_slot(std::uint64_t type) {
#if defined(__aarch64__)
  return type == R_AARCH64_JUMP_SLOT || type == R_AARCH64_GLOB_DAT;
#else
  return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT;
#endif
}

// Given a slot and what redirects it, the slot's new content.
using Rewrite = std::function<void*(void** slot, const Redirection& redirection)>;

void write_slot(void** slot, void* value, std::span<const ElfW(Phdr)> headers, ElfW(Addr) base) {
  const auto page = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  const std::uintptr_t start = reinterpret_cast<std::uintptr_t>(slot) / page * page;
  const bool read_only = std::ranges::any_of(headers, [&](const ElfW(Phdr) & header) {
    const std::uintptr_t begin = base + header.p_vaddr;
    return header.p_type == PT_GNU_RELRO && start >= begin / page * page &&
           start < (begin + header.p_memsz) / page * page;
  });
  void* memory = reinterpret_cast<void*>(start);
  if (read_only && mprotect(memory, page, PROT_READ | PROT_WRITE) != 0) return;
  __atomic_store_n(slot, value, __ATOMIC_RELEASE);
  if (read_only) mprotect(memory, page, PROT_READ);
}

void rewrite_library(const dl_phdr_info& library, std::span<const Redirection> redirections,
                     const Rewrite& rewrite) {
  const std::span headers{library.dlpi_phdr, library.dlpi_phnum};
  const auto dynamic = std::ranges::find(headers, PT_DYNAMIC, &ElfW(Phdr)::p_type);
  if (dynamic == headers.end()) return;
  const ElfW(Addr) base = library.dlpi_addr;
  const auto value_of = [&](ElfW(Sxword) tag) -> ElfW(Addr) {
    const auto* entry = reinterpret_cast<const ElfW(Dyn)*>(base + dynamic->p_vaddr);
    while (entry->d_tag != DT_NULL && entry->d_tag != tag) ++entry;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
  };
  // The loader makes these absolute, except where the section is read-only.
  const auto address_of = [&](ElfW(Sxword) tag) {
    return value_of(tag) + (value_of(tag) < base ? base : 0);
  };
  const auto* symbols = reinterpret_cast<const ElfW(Sym)*>(address_of(DT_SYMTAB));
  const auto* names = reinterpret_cast<const char*>(address_of(DT_STRTAB));
  for (const auto& [table, size] : {std::pair{DT_RELA, DT_RELASZ}, {DT_JMPREL, DT_PLTRELSZ}}) {
    for (const auto& entry : std::span{reinterpret_cast<const ElfW(Rela)*>(address_of(table)),
                                       value_of(size) / sizeof(ElfW(Rela))}) {
      if (!fills_slot(ELF64_R_TYPE(entry.r_info))) continue;
      const std::string_view name = names + symbols[ELF64_R_SYM(entry.r_info)].st_name;
      const auto redirection = std::ranges::find(redirections, name, &Redirection::symbol);
      if (redirection == redirections.end()) continue;
      auto* slot = reinterpret_cast<void**>(base + entry.r_offset);
      if (void* value = rewrite(slot, *redirection); value != *slot)
        write_slot(slot, value, headers, base);
    }
  }
}

// NOLINTEND(performance-no-int-to-ptr)

using VisitLibrary = std::function<void(const dl_phdr_info& library)>;

void for_each_library(VisitLibrary visit) {
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t, void* visitor) {
        (*static_cast<VisitLibrary*>(visitor))(*library);
        return 0;
      },
      &visit);
}

// The loader lists a library before it has filled its slots, and would then add to what we wrote or
// find their page read-only. So only those are changed that were listed before a call to dlopen,
// which waits for any other thread's. The second walk leaves out those that have been unloaded.
void rewrite_all(std::span<const Redirection> redirections, const Rewrite& rewrite) {
  std::set<const void*> listed;
  unsigned long long unloads = 0;
  for (bool done = false; !done; listed.clear()) {
    for_each_library([&](const dl_phdr_info& library) {
      listed.insert(library.dlpi_phdr);
      unloads = library.dlpi_subs;
    });
    dlclose(dlopen(nullptr, RTLD_LAZY));
    for_each_library([&](const dl_phdr_info& library) {
      done = library.dlpi_subs == unloads;  // else a new library may have an old one's address
      if (done && listed.contains(library.dlpi_phdr))
        rewrite_library(library, redirections, rewrite);
    });
  }
}

}  // namespace

void* definition_of(const char* symbol) {
  // In a program that is not position-independent, dlsym returns the program's own stub, which we
  // redirect. So ask each library instead, in the loader's order.
  void* program = dlopen(nullptr, RTLD_LAZY);
  link_map* library = nullptr;
  dlinfo(program, RTLD_DI_LINKMAP, static_cast<void*>(&library));
  dlclose(program);
  for (; library != nullptr; library = library->l_next) {
    void* handle =
        dlopen(*library->l_name == '\0' ? nullptr : library->l_name, RTLD_LAZY | RTLD_NOLOAD);
    if (handle == nullptr) continue;
    void* address = dlsym(handle, symbol);
    dlclose(handle);
    Dl_info place{};
    void* owner = nullptr;
    void* entry = nullptr;
    if (dladdr1(address, &place, &owner, RTLD_DL_LINKMAP) == 0 || owner != library) continue;
    dladdr1(address, &place, &entry, RTLD_DL_SYMENT);
    if (entry != nullptr && static_cast<ElfW(Sym)*>(entry)->st_shndx != SHN_UNDEF) return address;
  }
  return nullptr;
}

ImportPatch::ImportPatch(std::span<const Redirection> redirections) : redirections_{redirections} {
  rewrite_all(redirections_, [&](void** slot, const Redirection& redirection) {
    originals_.try_emplace(slot, *slot);
    return redirection.replacement;
  });
}

ImportPatch::~ImportPatch() {
  rewrite_all(redirections_, [&](void** slot, const Redirection& redirection) {
    const auto original = originals_.find(slot);
    return original != originals_.end() && *slot == redirection.replacement ? original->second
                                                                            : *slot;
  });
}

}  // namespace stepbench::collect
