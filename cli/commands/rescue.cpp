// `bench rescue`: what a process starts as it crashes, to save its journal. It is not for users.

#include <optional>

#include "stepbench/cli/commands.hpp"
#include "stepbench/cli/output.hpp"
#include "stepbench/cli/standard_streams.hpp"
#include "stepbench/harness/processes/channel.hpp"
#include "stepbench/harness/recovery/recover.hpp"

namespace stepbench::cli {
namespace {

void remove_journal(const Arguments& arguments) {
  if (const auto file = arguments.text("file")) ::unlink(file->c_str());
  for (const std::string& folder : arguments.all("made")) ::rmdir(folder.c_str());
}

int rescue_journal(const Arguments& arguments) {
  const journal::Contents contents = journal::read_contents(journal_descriptor);
  if (contents.saved || !has_begun(contents)) {
    remove_journal(arguments);
    return exit_done;
  }
  const Result result = recover(contents, "the process exited while it was being measured");
  std::optional<RunFolder> folder;
  if (const auto path = arguments.text("folder")) {
    folder.emplace(*path, true).save(result);  // an incomplete run goes beside an earlier one
    remove_journal(arguments);
  }
  if (const auto format = arguments.text("print")) print_result(result, *format);
  tell("stepbench: " + result.error);
  if (folder) tell("stepbench: the samples so far are saved in " + folder->path().string());
  return exit_done;
}

}  // namespace

Command rescue_command() {
  const Flags flags{{"folder", "DIR", "Where to save the run"},
                    {"file", "FILE", "The journal, to be removed"},
                    {"made", "DIR", "A folder to remove if it stays empty", FlagKind::repeated},
                    {"print", "FORMAT", "How to print the result"}};
  return {"rescue", "", flags, rescue_journal};
}

}  // namespace stepbench::cli
