#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "stepbench/support/argv.hpp"
#include "stepbench/support/interrupt.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/tracers/formats/nsys/read_export.hpp"
#include "stepbench/tracers/formats/readers.hpp"

// A .nsys-rep is in a closed format, which only the user's own nsys can export.
namespace stepbench::formats {
namespace {

namespace fs = std::filesystem;

// The export holds the recorder's environment, so only this user may enter its folder.
class PrivateFolder {
 public:
  PrivateFolder() {
    std::error_code ignored;
    const fs::path parent = fs::temp_directory_path(ignored);
    std::string name = ((parent.empty() ? "/tmp" : parent) / "stepbench-XXXXXX").string();
    if (mkdtemp(name.data()) == nullptr)
      throw BadTrace("cannot make a temporary folder for its export: " + errno_message());
    path_ = name;
  }
  PrivateFolder(const PrivateFolder&) = delete;
  PrivateFolder& operator=(const PrivateFolder&) = delete;
  ~PrivateFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

// Returns why it failed, or nothing. What nsys prints is dropped, since it may quote the report.
std::string run_nsys_export(const fs::path& report, const fs::path& output) {
  std::vector<std::string> words{
      "nsys", "export", "--type", "sqlite", "--output", output.string(), fs::absolute(report)};
  const std::vector<char*> argv = argv_of(words);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
  pid_t child = 0;
  errno = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
  std::string not_started = errno == 0        ? ""
                            : errno == ENOENT ? "there is no nsys on the PATH"
                                              : "nsys cannot be run: " + errno_message();
  posix_spawn_file_actions_destroy(&actions);
  if (!not_started.empty()) return not_started;
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  std::error_code ignored;
  if (status == 0 && fs::is_regular_file(output, ignored)) return {};
  return interrupted() ? "its export was interrupted"
                       : "nsys could not export it, perhaps because a later version recorded it";
}

nsys::Database exported(const ByteStream& in, std::int64_t& bytes) {
  std::string failure = "it is compressed or comes from a pipe";
  if (in.is_plain_file()) {
    const InterruptGuard until_removed;
    const PrivateFolder folder;
    const fs::path output = folder.path() / "export.sqlite";
    failure = run_nsys_export(in.path(), output);
    if (failure.empty()) {
      bytes = static_cast<std::int64_t>(fs::file_size(output));
      in.check_size(bytes);
      return nsys::Database{output};  // which stays readable once its name is removed
    }
  }
  throw BadTrace(fmt::format(
      "it is a report of Nsight Systems, which must be exported first, and {}. Run this, and give "
      "bench the .sqlite file that it writes: nsys export --type sqlite {}",
      failure, in.is_plain_file() ? shell_word(in.path().string()) : "FILE.nsys-rep"));
}

std::vector<TraceFile> read_nsys_report(ByteStream& in, const Reading& reading) {
  std::int64_t bytes = 0;
  std::vector<TraceFile> files = nsys::read_export(exported(in, bytes), reading);
  for (TraceFile& file : files) file.source.bytes = bytes;
  return files;
}

}  // namespace

Reader nsys_report_reader() {
  return {
      .kind = FileKind::trace,
      .description = "a report of Nsight Systems",
      .recognises =
          [](std::string_view start) { return start.starts_with("NVIDIA Tegra Profiler Report"); },
      .read_trace = read_nsys_report};
}

}  // namespace stepbench::formats
