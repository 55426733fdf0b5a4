#pragma once

#include <string_view>

#include "stepbench/tracers/record/shared_log.hpp"

// The recorded program's side of the log. Without a log, every call does nothing.
namespace stepbench::record {

NameSlot intern(std::string_view name);
/// Lasts as long as the process.
const char* text_of(NameSlot name);

/// Starts a range on this thread, and returns what `finish_range` takes; 0 while paused.
std::uint64_t open_range(NameSlot name, NameSlot domain, EntryKind kind = EntryKind::range);
/// From any thread.
void finish_range(std::uint64_t range);

/// For ranges that end by a key, not by a handle: `pop_range` ends this thread's latest with that
/// key. Both return the range's depth among those, or -1 if there is none.
int push_range(std::uint64_t key, NameSlot name, NameSlot domain,
               EntryKind kind = EntryKind::range);
/// Unless it `ends`, the range is left without an end.
int pop_range(std::uint64_t key, bool ends = true);

/// `thread` is 0 for the calling one.
void name_thread(std::int32_t thread, std::string_view name);

/// Pauses, resumes or detaches, for every process.
void control(EntryKind kind);

}  // namespace stepbench::record
