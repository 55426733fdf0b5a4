#include "stepbench/harness/suite/test_host.hpp"

#include <ranges>
#include <utility>

#include "stepbench/harness/compare/local_arms.hpp"
#include "stepbench/harness/compare/remote_arms.hpp"
#include "stepbench/harness/journal/journal.hpp"
#include "stepbench/harness/run/run.hpp"
#include "stepbench/harness/suite/suite_passes.hpp"
#include "stepbench/result/json/messages.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench {

std::string packed(const std::vector<std::string>& fields) {
  return join(fields, std::string_view{"\0", 1});
}

std::vector<std::string> unpacked(const std::string& body) {
  std::vector<std::string> fields;
  for (const auto field : std::views::split(body, '\0'))
    fields.emplace_back(field.begin(), field.end());
  return fields;
}

TestHost::TestHost() : channel_{channel_to_parent()} {}

void TestHost::tell(const std::vector<std::string>& fields) {
  channel_.send({"host", packed(fields)});
}

std::vector<std::string> TestHost::listen() {
  const std::optional<Message> message = channel_.receive();
  ended_ = !message;
  if (!message) throw Error("the comparison has ended");
  return unpacked(message->body);
}

Result TestHost::offer(const std::string& name, Workload& workload, RunOptions options) {
  tell({"case", name});
  const std::string order = listen().at(0);

  Journal none{Descriptor{}};
  options.journal = &none;
  try {
    if (order != "serve") {
      Result result = run(brief_run(std::move(options)), workload);
      if (result.exception) std::rethrow_exception(result.exception);
      channel_.send({"result", to_json(result)});
      return result;
    }
    const std::int64_t warmup = options.warmup.value_or(0);
    options.iters.reset();
    options.max_time = std::chrono::seconds{1};  // for the traced pass
    LocalArms arm{{&workload}, std::move(options), 0, {}};
    Result result = serve_arm(arm, channel_, warmup);
    ended_ = result.created.empty();
    return result;
  } catch (...) {
    ended_ = true;  // the parent starts fresh hosts after a failure
    channel_.send({"failed", message_of(std::current_exception())});
    throw;
  }
}

}  // namespace stepbench
