#include "stepbench/result/result.hpp"

#include <array>
#include <ctime>

#include "stepbench/support/errors.hpp"
#include "stepbench/support/version.hpp"

namespace stepbench {

Result new_result(std::string kind, std::string name) {
  const std::time_t now = std::time(nullptr);
  std::tm utc{};
  std::array<char, 32> created{};
  std::strftime(created.data(), created.size(), "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &utc));
  return {.kind = std::move(kind),
          .name = std::move(name),
          .created = created.data(),
          .version = std::string{version()}};
}

void mark_incomplete(Result& result, const std::exception_ptr& error) {
  if (!result.complete) return;  // the first cause is the one to report
  result.complete = false;
  result.stop_reason = error ? "error" : "interrupted";
  result.exception = error;
  if (error) result.error = message_of(error);
}

double per_step(const Result& result, double total) {
  const std::int64_t calls = std::ssize(result.steps) * result.calls_per_sample;
  return calls == 0 ? 0 : total / static_cast<double>(calls);
}

double row_per_step_ns(const Result& result, Category row) {
  return per_step(result, static_cast<double>(result.ledger_ns[row].value_or(0)));
}

}  // namespace stepbench
