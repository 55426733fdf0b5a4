#include "completion.hpp"

#include <algorithm>
#include <bit>
#include <unordered_set>

#include "stepbench/harness/step_notes.hpp"

namespace stepbench::python {

Completion::Completion(nb::object session, bool owns_outcome)
    : session_{std::move(session)},
      owns_outcome_{owns_outcome},
      own_wait_{!session_.attr("workload").attr("wait").is_none()} {}

void Completion::operator()(nb::handle outcome) {
  kept_.reset();
  const bool plain = kind_of(outcome).role == Role::plain;
  const Search done = plain || own_wait_ ? Search{} : search(outcome, true);
  const nb::handle wait = general_wait(outcome, done.found_arrays);
  if (!wait.is_none()) {
    wait(outcome);
  } else if (!done.waited && done.took_ns > 0) {
    leave_out_of_step(done.took_ns);  // the step had ended when it returned
  }
}

// The search would cost host time in every step, so it ends if the first few find no future.
void Completion::queue(nb::handle outcome) {
  constexpr std::int64_t first_few = 3;
  if (!own_wait_ && (met_futures_ || searches_ < first_few))
    general_wait(outcome, search(outcome, false).found_arrays);
  if (needs_wait_) kept_ = nb::borrow(outcome);
}

void Completion::wait() {
  if (const nb::object outcome = std::exchange(kept_, {}); outcome.is_valid()) (*this)(outcome);
}

QueuedWork Completion::queued_work() {
  QueuedWork work{.needs_wait = needs_wait_,
                  .on_other_device = nb::cast<bool>(session_.attr("on_other_device")())};
  using Streams = std::vector<std::pair<std::uintptr_t, int>>;
  for (const auto& [handle, device] : nb::cast<Streams>(session_.attr("streams")()))
    work.streams.push_back({std::bit_cast<void*>(handle), device});
  return work;
}

const Completion::Kind& Completion::kind_of(nb::handle value) {
  PyTypeObject* type = Py_TYPE(value.ptr());
  if (last_kind_ != nullptr && last_kind_->type.is(value.type())) return *last_kind_;
  auto found = kinds_.find(type);
  if (found == kinds_.end()) {
    const nb::object answer =
        nb::module_::import_("stepbench._waits").attr("role_of")(value.type());
    Kind kind{nb::borrow(value.type()), static_cast<Role>(nb::cast<int>(answer[0])), answer[1]};
    found = kinds_.emplace(type, std::move(kind)).first;
  }
  return *(last_kind_ = &found->second);
}

// A result may refer to a server or a trainer, with a task that runs for good. Only the first call
// that shows such futures looks for those, so later steps are waited for however long they take.
bool Completion::is_background(nb::handle future, bool first_meeting) {
  met_held_futures_ = true;
  if (std::ranges::any_of(background_, [&](const nb::object& known) { return known.is(future); }))
    return true;
  if (!first_meeting ||
      nb::bool_{nb::module_::import_("stepbench._waits").attr("ends_soon")(future)})
    return false;
  background_.push_back(nb::borrow(future));
  return true;
}

Completion::Search Completion::search(nb::handle outcome, bool wait_for_arrays) {
  // Only a long search is timed, and only that can have met a cycle.
  constexpr int short_search = 8;
  constexpr int most_holders = 4;
  const bool first_meeting = !met_held_futures_;
  ++searches_;
  Search done;
  Ns start_ns = 0;
  std::unordered_set<PyObject*> seen;
  std::vector<nb::object> kept;  // so that no address in `seen` is used again
  pending_.assign(1, {nb::borrow(outcome), 0});
  for (Py_ssize_t members = 0; !pending_.empty();) {
    const auto [value, holders] = std::move(pending_.back());
    pending_.pop_back();
    const Kind& kind = kind_of(value);
    if (kind.role == Role::plain ||
        (kind.role == Role::returned_work && (holders > 0 || !owns_outcome_)))
      continue;
    if (kind.role == Role::future && holders > 0 && is_background(value, first_meeting)) continue;
    if (start_ns != 0 && !seen.insert(kept.emplace_back(value).ptr()).second) continue;
    if (kind.role == Role::container || kind.role == Role::holder) {
      const bool sequence = PyList_CheckExact(value.ptr()) || PyTuple_CheckExact(value.ptr());
      members += 1 + (sequence                         ? Py_SIZE(value.ptr())
                      : PyDict_CheckExact(value.ptr()) ? PyDict_Size(value.ptr())
                                                       : short_search);
      if (start_ns == 0 && members > short_search) start_ns = now_ns();
      const int inner = holders + (kind.role == Role::holder ? 1 : 0);
      if (inner <= most_holders) add_members(value, inner);
      continue;
    }
    done.waited = true;
    done.found_arrays |= kind.role == Role::array;
    (kind.role == Role::array ? needs_wait_ : met_futures_) = true;
    if (kind.role == Role::array && !wait_for_arrays) continue;
    nb::object result = kind.finish(value);
    if (kind.role == Role::array) continue;
    if (start_ns == 0 && ++members > short_search) start_ns = now_ns();
    pending_.push_back({std::move(result), holders});
  }
  if (start_ns == 0) return done;
  seen = decltype(seen){};  // freeing these is part of the search's time
  kept = decltype(kept){};
  done.took_ns = now_ns() - start_ns;
  return done;
}

// The garbage collector's own traversal lists the members of any container or object.
void Completion::add_members(nb::handle owner, int holders) {
  if (PyObject_IS_GC(owner.ptr()) == 0) return;
  holders_ = holders;
  const visitproc add = [](PyObject* member, void* self) noexcept {
    if (member == Py_None || PyFloat_CheckExact(member) || PyLong_CheckExact(member) ||
        PyUnicode_CheckExact(member)) {
      return 0;
    }
    auto& completion = *static_cast<Completion*>(self);
    completion.pending_.push_back({nb::borrow(member), completion.holders_});
    return 0;
  };
  Py_TYPE(owner.ptr())->tp_traverse(owner.ptr(), add, this);
}

nb::handle Completion::general_wait(nb::handle outcome, bool found_arrays) {
  nb::object& wait = general_waits_[{Py_TYPE(outcome.ptr()), found_arrays}];
  if (!wait.is_valid()) wait = session_.attr("choose_wait")(outcome, found_arrays);
  needs_wait_ |= !wait.is_none();
  return wait;
}

}  // namespace stepbench::python
