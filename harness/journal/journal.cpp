#include "stepbench/harness/journal/journal.hpp"

#include <atomic>
#include <cstdio>
#include <cstdlib>

#include "stepbench/harness/job.hpp"
#include "stepbench/result/json/messages.hpp"
#include "stepbench/result/publish.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/privacy/scrubber.hpp"

namespace stepbench {
namespace {

// The first of the open journals, which is the one that is rescued.
std::atomic<Journal*> foremost{nullptr};
std::atomic<pid_t> foremost_process{0};

bool become_foremost(Journal* journal) {
  if (foremost_process.exchange(getpid()) == getpid()) return false;
  foremost = journal;
  return true;
}

}  // namespace

Journal::Journal(const OutputFolder* folder, std::string_view run_name, const LastPrint& print) {
  const bool first = become_foremost(this);
  if (folder == nullptr && print.format.empty()) return;
  std::vector<std::string> flags;
  if (!print.format.empty()) flags.push_back("--print=" + print.format);
  Descriptor file;
  if (folder != nullptr) {
    std::string name =
        (folder->absolute() / "unfinished-XXXXXX").string().append(journal::file_suffix);
    file = output_file(mkostemps(name.data(), journal::file_suffix.size(), O_CLOEXEC));
    if (file) flags.push_back("--file=" + (file_ = name).string());
    journal::lock_as_writer(file.get());
    flags.push_back("--folder=" + folder->absolute().string());
    for (const auto& made : folder->made()) flags.push_back("--made=" + made.string());
  }
  log_.emplace(std::move(file));
  add_result(Entry::whole, Result{new_measurement("run", std::string{run_name})});
  if (first && header() != nullptr) rescue_.emplace(*log_, std::move(flags), print.descriptor);
}

Journal::Journal(Descriptor parents) {
  become_foremost(this);
  if (parents) log_.emplace(std::move(parents));
}

Journal::~Journal() {
  rescue_.reset();
  if (home_.forked()) return;
  if (!file_.empty() && !kept_) ::unlink(file_.c_str());
  if (Journal* self = this; foremost.compare_exchange_strong(self, nullptr)) foremost_process = 0;
}

void Journal::add(Entry entry, std::span<const double> numbers) {
  if (header() == nullptr) return;
  header()->last_entry = entry;
  log_->append(journal::tag_of(entry, 0), std::as_bytes(numbers));
}

void Journal::extend(Entry entry, std::span<const double> numbers) {
  if (header() == nullptr || header()->last_entry != entry) return add(entry, numbers);
  log_->append(0, std::as_bytes(numbers));
}

void Journal::add_text(Entry entry, std::string_view text) {
  if (header() == nullptr) return;
  header()->last_entry = entry;
  log_->append(journal::tag_of(entry, text.size()), std::as_bytes(std::span{text}));
}

void Journal::add_pace(const std::optional<Pace>& pace) {
  if (pace) add_text(Entry::pace, message_json(*pace));
}

void Journal::add_result(Entry entry, Result result) {
  if (header() == nullptr) return;
  make_public(result);
  add_text(entry, to_json(result));
}

void Journal::add_recent(std::int64_t index, double wall_ns) {
  if (header() != nullptr) header()->recent[index % journal::recent_steps] = {index + 1, wall_ns};
}

void Journal::mark_saved() {
  if (header() != nullptr) header()->saved = 1;
}

bool Journal::keep() {
  std::error_code error;
  return kept_ = file_size(file_, error) > journal::block_bytes && !error;
}

bool Journal::any_open() { return foremost_process == getpid(); }

void Journal::end_process_for_timeout(const std::string& cause) {
  const Journal* open = any_open() ? foremost.load() : nullptr;
  if (open != nullptr && open->rescue_ && open->header() != nullptr) {
    journal::Header& header = *open->header();
    privacy::Scrubber{}.message(cause).copy(header.cause.data(), header.cause.size());
    header.timed_out = 1;
    say_last_words();
  } else {
    dprintf(STDERR_FILENO, "stepbench: %s\n", cause.c_str());
  }
  _exit(EXIT_FAILURE);
}

DefaultJournal::DefaultJournal(Journal*& journal, std::string_view run_name, Ns (*clock)()) {
  if (journal != nullptr || clock != real_clock || Journal::any_open()) return;
  try {
    const auto own = rank_folder(std::nullopt, run_name);
    folder_.emplace(own.value_or("runs"));
    if (!own) folder_->enter_new(run_name);
  } catch (const Error&) {
    folder_.reset();  // the caller asked for no files, so this must not stop the run
  }
  journal = &journal_.emplace(folder_ ? &*folder_ : nullptr, run_name);
}

}  // namespace stepbench
