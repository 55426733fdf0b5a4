// An ITT collector. Intel's static library, which is linked into the recorded program, looks these
// functions up by name. The types are laid out as in ittnotify.h.
#include <algorithm>

#include "log_writer.hpp"

using namespace stepbench::record;

namespace {

struct IttDomain {
  int flags;
  const char* name;
  std::array<void*, 4> reserved;
};

struct IttString {
  const char* text;
  std::array<void*, 4> reserved;
};

struct IttId {
  std::array<std::uint64_t, 3> parts;
};

// By name slot. Pages that are never touched take no memory.
std::array<IttDomain, SharedLog::name_slots> domains;
std::array<IttString, SharedLog::name_slots> strings;

NameSlot slot_of(const char* name) { return intern(name == nullptr ? "" : name); }

// Intel's library makes the handle of a program's first call itself, so a handle may not be one of
// ours.
NameSlot slot_of(const IttDomain* domain) {
  const auto index = static_cast<std::size_t>(domain - domains.data());
  return index < domains.size() ? static_cast<NameSlot>(index) : slot_of(domain->name);
}

NameSlot slot_of(const IttString* name) {
  const auto index = static_cast<std::size_t>(name - strings.data());
  if (index < strings.size()) return static_cast<NameSlot>(index);
  return slot_of(name == nullptr ? "(unnamed task)" : name->text);
}

enum class Family : std::uint8_t { task = 1, overlapped_task, event };

std::uint64_t key_of(Family family, NameSlot slot, const IttId& id = {}) {
  const std::uint64_t mixed = (id.parts[0] * 31 + id.parts[1]) * 31 + id.parts[2];
  return mixed << 24 | std::uint64_t{slot} << 4 | static_cast<std::uint64_t>(family);
}

// A domain has one frame at a time, which any thread may begin or end.
struct Frame {
  std::atomic<std::uint64_t> range;
  std::atomic<std::uint64_t> id;  // 0 for none
};
std::array<Frame, SharedLog::name_slots> frames;

std::uint64_t frame_id(const IttId* id) { return id == nullptr ? 0 : key_of(Family::task, 0, *id); }

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier): Intel's names
#pragma GCC visibility push(default)
extern "C" {

const char* __itt_api_version() { return "stepbench"; }

void __itt_pause() { control(EntryKind::pause); }
void __itt_resume() { control(EntryKind::resume); }
void __itt_detach() { control(EntryKind::detach); }
void __itt_pause_scoped(int /*scope*/) { control(EntryKind::pause); }
void __itt_resume_scoped(int /*scope*/) { control(EntryKind::resume); }

void __itt_thread_set_name(const char* name) { name_thread(0, name == nullptr ? "" : name); }

IttDomain* __itt_domain_create(const char* name) {
  const NameSlot slot = slot_of(name);
  if (domains[slot].name == nullptr) domains[slot] = {.flags = 1, .name = text_of(slot)};
  return &domains[slot];
}

IttString* __itt_string_handle_create(const char* name) {
  const NameSlot slot = slot_of(name);
  strings[slot].text = text_of(slot);
  return &strings[slot];
}

void __itt_task_begin(const IttDomain* domain, IttId /*id*/, IttId /*parent*/, IttString* name) {
  push_range(key_of(Family::task, slot_of(domain)), slot_of(name), slot_of(domain));
}

void __itt_task_begin_fn(const IttDomain* domain, IttId id, IttId parent, void* /*function*/) {
  __itt_task_begin(domain, id, parent, nullptr);
}

void __itt_task_end(const IttDomain* domain) { pop_range(key_of(Family::task, slot_of(domain))); }

void __itt_task_begin_overlapped(const IttDomain* domain, IttId id, IttId /*parent*/,
                                 IttString* name) {
  push_range(key_of(Family::overlapped_task, slot_of(domain), id), slot_of(name), slot_of(domain));
}

void __itt_task_end_overlapped(const IttDomain* domain, IttId id) {
  pop_range(key_of(Family::overlapped_task, slot_of(domain), id));
}

// A frame has only its domain for a name.
void __itt_frame_begin_v3(const IttDomain* domain, const IttId* id) {
  const NameSlot slot = slot_of(domain);
  Frame& frame = frames[slot];
  if (frame.id.exchange(frame_id(id)) == frame_id(id) && id != nullptr && frame.range != 0) return;
  finish_range(frame.range.exchange(0));
  frame.range = open_range(slot, slot, EntryKind::frame);
}

void __itt_frame_end_v3(const IttDomain* domain, const IttId* id) {
  Frame& frame = frames[slot_of(domain)];
  if (id == nullptr || frame.id == frame_id(id)) finish_range(frame.range.exchange(0));
}

int __itt_event_create(const char* name, int length) {
  if (name == nullptr) return 0;
  return static_cast<int>(intern({name, std::find(name, name + std::max(length, 0), '\0')}));
}

int __itt_event_start(int event) {
  const NameSlot slot = static_cast<NameSlot>(event) % SharedLog::name_slots;
  pop_range(key_of(Family::event, slot), false);  // an event needs no end, and is then an instant
  push_range(key_of(Family::event, slot), slot, 0, EntryKind::event);
  return 0;
}

int __itt_event_end(int event) {
  pop_range(key_of(Family::event, static_cast<NameSlot>(event) % SharedLog::name_slots));
  return 0;
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
