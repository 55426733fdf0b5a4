#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "binding.hpp"
#include "fetching.hpp"
#include "stepbench/harness/step_notes.hpp"
#include "stepbench/ledger/pauses.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"
#include "stepbench/tracers/host/span.hpp"
#include "stepbench/tracers/onnx_profiler.hpp"

namespace stepbench::python {
namespace {

Category parse_category(std::string_view name) {
  if (const auto category = category_named(name)) return *category;
  std::vector<std::string> names{"group"};
  for (const Category row : ledger_rows) names.emplace_back(name_of(row));
  throw InputError(unknown_name("category", name, names));
}

// A span whose two ends are separate calls. One object may be open several times at once, in
// recursion or on several threads; the GIL guards it.
class OpenSpan {
 public:
  OpenSpan(std::string_view name, std::string_view category)
      : text_{name}, category_{parse_category(category)} {}

  void enter() {
    if (latest_.thread != nullptr) earlier_.push_back(latest_);
    latest_ = {PyThreadState_Get(), host::tick_source.load(std::memory_order_relaxed)};
    if (latest_.source == host::TickSource::off) return;
    latest_.ticks = host::open_span(latest_.source, name());
  }

  void exit() {
    const Start start = take_start();
    if (start.source == host::TickSource::off) return;
    host::append(
        {start.ticks, host::close_span(start.source), name(), category_, host::RecordKind::span});
  }

  nb::object decorate(nb::handle function) const {
    return nb::module_::import_("stepbench._spans")
        .attr("decorate")(function, text_, name_of(category_));
  }

 private:
  struct Start {
    const PyThreadState* thread = nullptr;
    host::TickSource source = host::TickSource::off;
    std::int64_t ticks = 0;
  };

  // It is looked up only while recording, so the names of a long loop's other steps take no room.
  const char* name() {
    const std::uint32_t generation = host::name_generation.load(std::memory_order_relaxed);
    if (std::exchange(generation_, generation) != generation || name_ == nullptr)
      name_ = host::passing_name(text_);
    return name_;
  }

  Start take_start() {
    const PyThreadState* thread = PyThreadState_Get();
    if (latest_.thread == thread) return std::exchange(latest_, {});
    const auto found = std::find_if(earlier_.rbegin(), earlier_.rend(),
                                    [&](const Start& start) { return start.thread == thread; });
    if (found == earlier_.rend()) return {};
    const Start start = *found;
    earlier_.erase(std::next(found).base());
    return start;
  }

  std::string text_;
  const char* name_ = nullptr;
  std::uint32_t generation_ = 0;
  Category category_;
  Start latest_;
  std::vector<Start> earlier_;
};

const std::pair<Ns, std::int64_t> clocks_at_import{now_ns(), host::cycle_counter()};

// For events that a framework reports only once they are over.
void record_past_span(std::string_view name, std::string_view category, Ns start_ns, Ns end_ns) {
  const host::TickSource source = host::tick_source.load(std::memory_order_relaxed);
  if (source == host::TickSource::off) return;
  const Ns now = now_ns();
  const std::int64_t ticks = host::ticks(source);
  const double ticks_per_ns = source != host::TickSource::cycle_counter
                                  ? 1
                                  : static_cast<double>(ticks - clocks_at_import.second) /
                                        static_cast<double>(now - clocks_at_import.first);
  const auto ticks_at = [&](Ns time) {
    return ticks - static_cast<std::int64_t>(static_cast<double>(now - time) * ticks_per_ns);
  };
  host::append({ticks_at(start_ns), ticks_at(end_ns), host::passing_name(name),
                parse_category(category), host::RecordKind::span});
}

// For gc.callbacks. Collections never overlap, and each ends on the thread that began it.
void on_garbage_collection(std::string_view phase, const nb::dict& details) {
  static const auto name = [](int generation) {
    return SpanName{fmt::format("{} (generation {})", garbage_collection_span, generation)};
  };
  static const std::array names{name(0), name(1), name(2)};
  static std::optional<Span> running;
  running.reset();
  if (phase != "start") return;
  running.emplace(names[std::min<std::size_t>(nb::cast<std::size_t>(details["generation"]), 2)],
                  Category::python);
}

}  // namespace

void bind_spans(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<OpenSpan>(module, "Span")
      .def("__enter__", &OpenSpan::enter)
      .def(
          "__exit__", [](OpenSpan& span, nb::handle, nb::handle, nb::handle) { span.exit(); },
          nb::arg().none(), nb::arg().none(), nb::arg().none())
      .def("__call__", &OpenSpan::decorate);
  module.def(
      "span",
      [](std::string_view name, std::string_view category) { return OpenSpan{name, category}; },
      "name"_a, "category"_a = "host_ops",
      "Times a block or a function for the ledger row `category`: a context manager and a "
      "decorator.");
  module.def("span", [](const nb::callable& function) {
    return OpenSpan{nb::str(nb::getattr(function, "__qualname__", function)).c_str(), "host_ops"}
        .decorate(function);
  });
  module.def(
      "declare_work",
      [](double flops, double bytes) { declare_work({std::llround(flops), std::llround(bytes)}); },
      nb::kw_only(), "flops"_a = 0, "bytes"_a = 0,
      "Adds work to the innermost span on this thread, for the hpc analysis.");
  module.def(
      "count_items",
      [](double count, std::string_view unit) {
        if (!(count >= 0) || std::isinf(count))
          throw InputError("count_items needs a count of 0 or more");
        count_items(count, unit);
      },
      "count"_a, "unit"_a = "",
      "Reports the work of the current step, such as its tokens, for the throughput.");
  module.def("fetch", [](nb::handle function, nb::handle argument) {
    const Fetching fetching;
    return parked_at_exit([&] { return function(argument); });
  });
  module.def("fetch_stage",
             [](std::string_view name, nb::handle function, const nb::args& arguments) {
               std::optional<Span> span;
               if (runs_steps()) span.emplace(name, Category::input);
               return parked_at_exit([&] { return function(*arguments); });
             });
  module.def("token_ready", &token_ready, "Says that the current step has just produced a token.");
  module.def("tokens_so_far", &tokens_so_far);
  module.def("runs_steps", &runs_steps);
  // A decorated Python function would cost five times as much.
  module.def("timed_method",
             [](const nb::object& method, std::string_view name, std::string_view category) {
               return nb::cpp_function(
                   [method, name = SpanName{std::string{name}},
                    category = parse_category(category)](const nb::args& arguments) {
                     const Span span{name, category};
                     return parked_at_exit([&] {
                       PyObject* outcome = PyObject_Call(method.ptr(), arguments.ptr(), nullptr);
                       if (outcome == nullptr) throw nb::python_error();
                       return nb::steal(outcome);
                     });
                   },
                   nb::is_method());
             });
  module.def("duration_text", [](double ns) { return format_duration(ns); });
  module.def("onnx_calibration_model", [](int nodes) {
    const std::string bytes = onnx_calibration_model(nodes);
    return nb::bytes{bytes.data(), bytes.size()};
  });
  module.def("record_past_span", &record_past_span);
  module.def("on_garbage_collection", &on_garbage_collection);
}

}  // namespace stepbench::python
