#include "stepbench/result/facts.hpp"

#include "stepbench/support/errors.hpp"
#include "stepbench/support/interrupt.hpp"

namespace stepbench {
namespace {

bool is_timeout(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const Timeout&) {
    return true;
  } catch (...) {
    return false;
  }
}

}  // namespace

void mark_incomplete(Outcome& outcome, const std::exception_ptr& error) {
  if (!outcome.complete) return;
  if (error) {
    outcome = {false, is_timeout(error) ? "timeout" : "error", message_of(error), error};
    return;
  }
  const int signal = interrupt_signal();
  const bool by_user = signal == 0 || signal == SIGINT;
  outcome = {false, "interrupted", by_user ? "" : "it was stopped by " + signal_name(signal)};
}

void inherit_incompleteness(const Outcome& part, Outcome& whole) {
  if (!part.complete && whole.complete) whole = part;
}

void add_inputs(const Facts& part, Facts& whole) {
  whole.inputs.insert(whole.inputs.end(), part.inputs.begin(), part.inputs.end());
}

}  // namespace stepbench
