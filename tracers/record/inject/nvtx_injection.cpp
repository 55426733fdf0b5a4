// An NVTX injection library. NVTX's headers, which are compiled into the recorded program, hand it
// tables of function pointers to fill. The types and numbers are those of nvtxTypes.h.
#include <bit>
#include <initializer_list>
#include <utility>

#include <boost/nowide/utf/utf.hpp>
#include "log_writer.hpp"

using namespace stepbench::record;

namespace {

// A handle of a domain or a registered string is its name's slot.
using Handle = std::uintptr_t;

struct NvtxAttributes {
  std::array<std::uint32_t, 6> before_payload;
  std::uint64_t payload;
  std::int32_t message_type;
  union {
    const char* ascii;
    const wchar_t* wide;
    Handle registered;
  };
};

struct NvtxCallbacks {
  std::size_t size;
  int (*function_table)(int module, void**** table, unsigned* count);
};

NameSlot slot_of(Handle handle) { return static_cast<NameSlot>(handle % SharedLog::name_slots); }
NameSlot slot_of(const char* text) { return intern(text == nullptr ? "" : text); }

// As UTF-8, whatever the program's locale.
NameSlot slot_of(const wchar_t* text) {
  std::array<char, SharedLog::longest_name> bytes;
  char* end = bytes.data();
  for (; text != nullptr && *text != 0 && end + 4 <= bytes.data() + bytes.size(); ++text) {
    // Header-only, because this module may link nothing but libc.
    end = boost::nowide::utf::utf_traits<char>::encode(std::bit_cast<std::uint32_t>(*text), end);
  }
  return intern({bytes.data(), end});
}

NameSlot slot_of(const NvtxAttributes* range) {
  const int type = range == nullptr ? 0 : range->message_type;
  if (type == 1) return slot_of(range->ascii);
  if (type == 2) return slot_of(range->wide);
  return type == 3 ? slot_of(range->registered) : slot_of("(unnamed range)");
}

// The low four bits keep these apart from ITT's keys.
std::uint64_t key_of(Handle domain) { return std::uint64_t{slot_of(domain)} << 4; }

template <class Name>
std::uint64_t start_in(Handle domain, const Name* name) {
  return open_range(slot_of(name), slot_of(domain));
}
template <class Name>
std::uint64_t start(const Name* name) {
  return start_in(0, name);
}
void end_in(Handle /*domain*/, std::uint64_t range) { finish_range(range); }

template <class Name>
int push_in(Handle domain, const Name* name) {
  return push_range(key_of(domain), slot_of(name), slot_of(domain));
}
template <class Name>
int push(const Name* name) {
  return push_in(0, name);
}
int pop_in(Handle domain) { return pop_range(key_of(domain)); }
int pop() { return pop_in(0); }

template <class Name>
Handle make_domain(const Name* name) {
  return slot_of(name);
}
template <class Name>
Handle register_string(Handle /*domain*/, const Name* text) {
  return slot_of(text);
}
template <class Name>
void name_os_thread(std::uint32_t thread, const Name* name) {
  name_thread(static_cast<std::int32_t>(thread), text_of(slot_of(name)));
}

template <class Function>
std::pair<unsigned, void*> at(unsigned number, Function* function) {
  return {number, reinterpret_cast<void*>(function)};
}

void fill(const NvtxCallbacks& callbacks, int module,
          std::initializer_list<std::pair<unsigned, void*>> functions) {
  void*** table = nullptr;
  unsigned count = 0;
  if (callbacks.function_table(module, &table, &count) == 0) return;
  for (const auto& [number, function] : functions) {
    if (number < count && table[number] != nullptr) *table[number] = function;
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): NVIDIA's name
extern "C" [[gnu::visibility("default")]] int InitializeInjectionNvtx2(
    const void* (*export_table)(std::uint32_t id)) {
  constexpr std::uint32_t callbacks_table = 1;
  constexpr int core_module = 1;
  constexpr int domains_module = 5;
  const auto* callbacks = static_cast<const NvtxCallbacks*>(export_table(callbacks_table));
  if (callbacks == nullptr) return 0;
  fill(*callbacks, core_module,
       {at(4, start<NvtxAttributes>), at(5, start<char>), at(6, start<wchar_t>),
        at(7, finish_range), at(8, push<NvtxAttributes>), at(9, push<char>), at(10, push<wchar_t>),
        at(11, pop), at(14, name_os_thread<char>), at(15, name_os_thread<wchar_t>)});
  fill(*callbacks, domains_module,
       {at(2, start_in<NvtxAttributes>), at(3, end_in), at(4, push_in<NvtxAttributes>),
        at(5, pop_in), at(10, register_string<char>), at(11, register_string<wchar_t>),
        at(12, make_domain<char>), at(13, make_domain<wchar_t>)});
  return 1;
}
