#pragma once

#include <concepts>
#include <cstddef>
#include <string_view>
#include <type_traits>

#include "stepbench/trace/work.hpp"
#include "stepbench/tracers/host/span_record.hpp"

namespace stepbench {

/// Any text but a string literal.
template <class Text>
concept RunTimeText = std::convertible_to<Text, std::string_view> &&
                      (!std::is_array_v<std::remove_reference_t<Text>> ||
                       !std::is_const_v<std::remove_reference_t<Text>>);

/// A name that lasts as long as the process: a string literal as it is, any other text as a copy.
/// Each distinct text is copied once, and found again without a lock. To skip that look-up in a hot
/// loop, make the SpanName once.
class SpanName {
 public:
  template <std::size_t N>
  constexpr SpanName(const char (&literal)[N]) noexcept : text_{literal} {}

  template <RunTimeText Text>
  SpanName(Text&& text)  // NOLINT(bugprone-forwarding-reference-overload): constrained to text
      : text_{intern(std::string_view{text})} {}

  constexpr const char* c_str() const noexcept { return text_; }

 private:
  static const char* intern(std::string_view text);

  const char* text_;
};

/// Times its own scope on the current thread, for the ledger row `category`. Spans nest. Recording
/// takes no lock and allocates nothing; outside a run a span costs one load.
class Span {
 public:
  template <std::convertible_to<SpanName> Name>
  explicit Span(Name&& name, Category category = Category::host_ops)
      : source_{host::tick_source.load(std::memory_order_relaxed)}, category_{category} {
    if (source_ == host::TickSource::off) return;
    if constexpr (RunTimeText<Name>) {
      name_ = host::passing_name(name);
    } else {
      name_ = SpanName{name}.c_str();
    }
    start_ticks_ = host::open_span(source_, name_);
  }

  Span(const Span&) = delete;
  Span& operator=(const Span&) = delete;

  ~Span() {
    if (source_ == host::TickSource::off) return;
    host::append(
        {start_ticks_, host::close_span(source_), name_, category_, host::RecordKind::span});
  }

 private:
  host::TickSource source_;
  Category category_;
  const char* name_ = nullptr;
  std::int64_t start_ticks_ = 0;
};

/// Adds `work` to the innermost span on this thread, for the `hpc` analysis. Without that analysis
/// it costs one load.
inline void declare_work(Work work) noexcept {
  if (!host::work_wanted.load(std::memory_order_relaxed)) return;
  host::mark(host::RecordKind::flops, nullptr, work.flops);
  host::mark(host::RecordKind::bytes, nullptr, work.bytes);
}

/// Records a quantity, such as a queue's depth, for the timeline.
void trace_counter(SpanName name, std::int64_t value) noexcept;

/// Starts an arrow at the current span, and returns the id that `end_flow` takes on another thread.
std::int64_t begin_flow(SpanName name) noexcept;
void end_flow(std::int64_t id) noexcept;

enum class ThreadRole : std::uint8_t {
  worker,      ///< its spans count wherever the step's own thread is in no op
  background,  ///< its spans are shown but never count
};

/// Names the calling thread's track. A thread that is not named is a worker, unless it records an
/// `input` span or its spans do not keep pace with the steps: then it is a background thread.
void name_thread(SpanName name, ThreadRole role = ThreadRole::worker) noexcept;

}  // namespace stepbench
