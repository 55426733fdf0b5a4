#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "stepbench/tracers/collect/code_file.hpp"

namespace stepbench::collect {
namespace {

// Registers as DWARF numbers them.
#if defined(__aarch64__)
constexpr int frame_register = 29;
constexpr int stack_register = 31;
constexpr std::uint64_t code_bits = (1ULL << 48) - 1;               // without a pointer's signature
constexpr std::string_view pause_instruction = "\x3f\x20\x03\xd5";  // yield
#else
constexpr int frame_register = 6;
constexpr int stack_register = 7;
constexpr std::uint64_t code_bits = ~0ULL;
constexpr std::string_view pause_instruction = "\xf3\x90";
#endif

using Expression = std::vector<Dwarf_Op>;

// How to find a frame's base, and the places where it saved two registers. An empty place means
// that the register is unchanged.
struct UnwindRule {
  Expression base;
  Expression frame;
  Expression return_address;
};

// Knows the operations that compilers use for ordinary frames.
std::optional<std::uint64_t> evaluate(const Expression& expression, std::uint64_t base,
                                      const Registers& registers, const StackCopy& stack) {
  std::optional<std::uint64_t> value;
  const auto from_register = [&](std::uint64_t number, std::uint64_t offset) {
    if (number == frame_register) return std::optional{registers.frame + offset};
    return number == stack_register ? std::optional{registers.stack + offset} : std::nullopt;
  };
  for (const Dwarf_Op& op : expression) {
    if (op.atom == DW_OP_call_frame_cfa) {
      value = base;
    } else if (op.atom == DW_OP_bregx) {
      value = from_register(op.number, op.number2);
    } else if (op.atom >= DW_OP_breg0 && op.atom <= DW_OP_breg31) {
      value = from_register(op.atom - DW_OP_breg0, op.number);
    } else if (op.atom == DW_OP_plus_uconst && value) {
      *value += op.number;
    } else {
      value = op.atom == DW_OP_deref && value ? stack.read(*value) : std::nullopt;
    }
    if (!value) break;
  }
  return value;
}

// The kernel maps the same small library into every process, and it is in no file.
int copy_of_vdso() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives its address as a number
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(getauxval(AT_SYSINFO_EHDR));
  if (header == nullptr) return -1;
  const int file = memfd_create("vdso", MFD_CLOEXEC);
  const std::size_t size = header->e_shoff + std::size_t{header->e_shnum} * header->e_shentsize;
  if (file < 0 || write(file, header, size) == static_cast<ssize_t>(size)) return file;
  close(file);
  return -1;
}

class ElfFile final : public CodeFile {
 public:
  explicit ElfFile(const std::string& path) {
    const int file = path == vdso_path ? copy_of_vdso() : -1;  // libdw closes it
    module_ = dwfl_report_elf(session_.get(), path.c_str(), path.c_str(), file, 0, true);
    dwfl_report_end(session_.get(), nullptr, nullptr);
    GElf_Addr bias = 0;
    Elf* elf = module_ == nullptr ? nullptr : dwfl_module_getelf(module_, &bias);
    std::size_t size = 0;
    if (const char* bytes = elf == nullptr ? nullptr : elf_rawfile(elf, &size))
      bytes_ = {bytes, size};
    GElf_Phdr header;
    for (int i = 0; elf != nullptr && gelf_getphdr(elf, i, &header) != nullptr; ++i) {
      if (header.p_type == PT_LOAD) segments_.push_back(header);
    }
  }

  bool readable() const { return !segments_.empty(); }

  std::string symbol_at(std::uint64_t offset) override {
    if (!symbols_) read_symbols();
    const std::uint64_t address = address_of(offset);
    const auto after = std::ranges::upper_bound(*symbols_, address, {}, &Symbol::begin);
    return after != symbols_->begin() && address < after[-1].end ? after[-1].name : "";
  }

  bool follows_pause(std::uint64_t offset) override {
    return bytes_.substr(0, offset).ends_with(pause_instruction);
  }

  std::optional<Registers> caller(std::uint64_t offset, const Registers& registers,
                                  const StackCopy& stack) override {
    const auto [entry, added] = rules_.try_emplace(offset);
    if (added) entry->second = rule_at(address_of(offset));
    const UnwindRule& rule = entry->second;
    const auto base = evaluate(rule.base, 0, registers, stack);
    if (!base) return std::nullopt;
    const auto saved = [&](const Expression& place, std::uint64_t unchanged) {
      const auto at = evaluate(place, *base, registers, stack);
      // In an epilogue, the place of a register that is restored already lies above the copy.
      return at ? stack.read(*at).value_or(unchanged) : unchanged;
    };
    return Registers{.frame = saved(rule.frame, registers.frame),
                     .stack = *base,
                     .code = saved(rule.return_address, registers.link) & code_bits};
  }

 private:
  struct Symbol {
    std::uint64_t begin;
    std::uint64_t end;
    const char* name;
  };

  std::uint64_t address_of(std::uint64_t offset) const {
    for (const GElf_Phdr& segment : segments_) {
      if (offset - segment.p_offset < segment.p_filesz) {
        return offset - segment.p_offset + segment.p_vaddr;
      }
    }
    return 0;
  }

  // libdw's own look-up walks the whole table each time, and a framework's has a million entries.
  void read_symbols() {
    symbols_.emplace();
    const int count = dwfl_module_getsymtab(module_);
    for (int i = 0; i < count; ++i) {
      GElf_Sym symbol;
      GElf_Addr address = 0;
      const char* name =
          dwfl_module_getsym_info(module_, i, &symbol, &address, nullptr, nullptr, nullptr);
      if (name == nullptr || symbol.st_size == 0) continue;
      if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC) continue;
      symbols_->push_back({address, address + symbol.st_size, name});
    }
    // Of several names for one function, the last is taken: malloc rather than __libc_malloc.
    std::ranges::sort(*symbols_, {}, [](const Symbol& symbol) {
      return std::tuple{symbol.begin, symbol.name[0] != '_', symbol.name};
    });
  }

  UnwindRule rule_at(std::uint64_t address) {
    Dwarf_Addr bias = 0;
    Dwarf_CFI* tables = dwfl_module_eh_cfi(module_, &bias);
    Dwarf_Frame* found = nullptr;
    if (tables == nullptr || dwarf_cfi_addrframe(tables, address - bias, &found) != 0) return {};
    const std::unique_ptr<Dwarf_Frame, void (*)(void*)> frame{found, std::free};
    Dwarf_Op* ops = nullptr;
    std::size_t size = 0;
    const auto place_of = [&](int number) {
      std::array<Dwarf_Op, 3> room{};
      if (dwarf_frame_register(found, number, room.data(), &ops, &size) != 0) return Expression{};
      return Expression(ops, ops + size);
    };
    if (dwarf_frame_cfa(found, &ops, &size) != 0) return {};
    Expression base(ops, ops + size);
    return {std::move(base), place_of(frame_register),
            place_of(dwarf_frame_info(found, nullptr, nullptr, nullptr))};
  }

  // Separate debug files are looked for on this machine only: the usual callback may download them.
  static constexpr Dwfl_Callbacks callbacks{.find_debuginfo = dwfl_build_id_find_debuginfo};

  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_{dwfl_begin(&callbacks), dwfl_end};
  Dwfl_Module* module_ = nullptr;
  std::string_view bytes_;
  std::vector<GElf_Phdr> segments_;
  std::optional<std::vector<Symbol>> symbols_;
  std::unordered_map<std::uint64_t, UnwindRule> rules_;
};

}  // namespace

std::unique_ptr<CodeFile> open_code_file(const std::string& path) {
  auto file = std::make_unique<ElfFile>(path);
  return file->readable() ? std::move(file) : nullptr;
}

std::string why_no_code_files() { return ""; }

}  // namespace stepbench::collect
