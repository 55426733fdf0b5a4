#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>
#include <utility>
#include <vector>

#include "binding.hpp"
#include "stepbench/harness/workload.hpp"

namespace stepbench::python {

/// Waits until the work behind what a step returned is done. It searches the whole value on every
/// call, and asks stepbench._waits about each type once. Use it with the GIL held.
class Completion {
 public:
  /// `session` is a stepbench._session.Session. `owns_outcome` is false in the user's own loop,
  /// which may itself go on to use the generators, awaitables and threads in it.
  Completion(nb::object session, bool owns_outcome);

  void operator()(nb::handle outcome);

  /// At loop pace: waits only for the futures in it, and keeps it for `wait` if that needs it.
  void queue(nb::handle outcome);
  /// Completes the outcome that `queue` kept last.
  void wait();
  /// What the outcomes so far, and the frameworks in use, say about the step's work.
  QueuedWork queued_work();

 private:
  /// As in stepbench._waits.
  enum class Role : std::uint8_t { plain, container, holder, array, future, returned_work };
  struct Kind {
    nb::object type;  // kept, so that no other type can take its address
    Role role;
    nb::object finish;
  };
  struct Item {
    nb::object value;
    int holders;  // the objects, other than containers, that it lies within
  };
  struct Search {
    bool waited = false;
    bool found_arrays = false;
    std::int64_t took_ns = 0;  // 0 for a short search
  };

  const Kind& kind_of(nb::handle value);
  bool is_background(nb::handle future, bool first_meeting);
  Search search(nb::handle outcome, bool wait_for_arrays);
  void add_members(nb::handle owner, int holders);
  nb::handle general_wait(nb::handle outcome, bool found_arrays);

  nb::object session_;
  bool owns_outcome_;
  bool own_wait_;
  bool met_held_futures_ = false;
  bool met_futures_ = false;
  bool needs_wait_ = own_wait_;
  std::int64_t searches_ = 0;
  nb::object kept_;
  std::vector<nb::object> background_;  // futures that a holder keeps, and that belong to no step
  std::unordered_map<PyTypeObject*, Kind> kinds_;
  const Kind* last_kind_ = nullptr;
  std::map<std::pair<PyTypeObject*, bool>, nb::object> general_waits_;
  std::vector<Item> pending_;
  int holders_ = 0;  // of the members that are being added
};

}  // namespace stepbench::python
