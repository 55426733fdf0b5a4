#include "stepbench/harness/step_notes.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "stepbench/trace/conventions.hpp"

namespace stepbench {
namespace {

thread_local constinit StepNotes notes_of_thread;
thread_local constinit NamedStreams streams_of_thread;
thread_local constinit bool thread_runs_steps = false;

}  // namespace

void count_items(double count, SpanName unit) noexcept {
  notes_of_thread.items.add({count, unit.c_str()}, 0);
}

void token_ready() noexcept {
  const Span mark{conventions::token, Category::group};
  TokenCount& tokens = notes_of_thread.tokens;
  tokens.last_ns = now_ns();
  if (tokens.count++ == 0) tokens.first_ns = tokens.last_ns;
}

std::int64_t tokens_so_far() noexcept { return notes_of_thread.tokens.count; }

void use_stream(void* stream, int device) noexcept {
  NamedStreams& named = streams_of_thread;
  const GpuStream fresh{stream, device};
  if (std::ranges::count(std::span{named.streams}.first(named.count), fresh) > 0) return;
  named.too_many = named.count == named.streams.size();
  if (!named.too_many) named.streams[named.count++] = fresh;
}

NamedStreams take_named_streams() noexcept { return std::exchange(streams_of_thread, {}); }

void leave_out_of_step(Ns time_ns) noexcept { notes_of_thread.left_out_ns += time_ns; }

bool runs_steps() noexcept { return thread_runs_steps; }
void set_runs_steps(bool runs) noexcept { thread_runs_steps = runs; }

StepNotes take_step_notes() noexcept { return std::exchange(notes_of_thread, {}); }

}  // namespace stepbench
