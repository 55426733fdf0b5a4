#include "stepbench/result/facts.hpp"

#include "stepbench/support/errors.hpp"

namespace stepbench {

void mark_incomplete(Outcome& outcome, const std::exception_ptr& error) {
  if (!outcome.complete) return;
  outcome = {false, error ? "error" : "interrupted", error ? message_of(error) : "", error};
}

void inherit_incompleteness(const Outcome& part, Outcome& whole) {
  if (!part.complete && whole.complete) whole = part;
}

}  // namespace stepbench
