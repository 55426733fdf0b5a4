#include "stepbench/support/atomic_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <ext/stdio_filebuf.h>
#include <ostream>

#include "stepbench/support/errors.hpp"

namespace stepbench {
namespace {

void check_written(bool done, const std::filesystem::path& path) {
  if (!done) throw Error(fmt::format("cannot write {}: {}", path.string(), errno_message()));
}

std::string link_to(const Descriptor& file) { return fmt::format("/proc/self/fd/{}", file.get()); }

}  // namespace

Draft::Draft(const std::filesystem::path& path, const WriteFile& write)
    : hidden_name_{path.parent_path() /
                   fmt::format(".{}.{}.tmp", path.filename().string(), gettid())} {
  const std::filesystem::path folder = path.has_parent_path() ? path.parent_path() : ".";
  file_ = output_file(::open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
  // NFS has no files without a name.
  named_ = !file_ || access(link_to(file_).c_str(), F_OK) != 0;
  if (named_)
    file_ =
        output_file(::open(hidden_name_.c_str(), O_CREAT | O_TRUNC | O_WRONLY | O_CLOEXEC, 0666));
  check_written(static_cast<bool>(file_), path);
  try {
    __gnu_cxx::stdio_filebuf<char> buffer{fcntl(file_.get(), F_DUPFD_CLOEXEC, file_.get()),
                                          std::ios::out | std::ios::binary};
    std::ostream out{&buffer};
    write(out);
    check_written(!out.flush().fail() && (::fsync(file_.get()) == 0 || errno == EINVAL), path);
  } catch (...) {
    if (named_) ::unlink(hidden_name_.c_str());
    throw;
  }
}

Draft::~Draft() {
  if (named_) ::unlink(hidden_name_.c_str());
}

void Draft::publish(const std::filesystem::path& path) {
  const auto link_as = [&](const std::filesystem::path& name) {
    return linkat(AT_FDCWD, link_to(file_).c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
  };
  if (!named_ && link_as(path)) return;
  if (!named_) {
    ::unlink(hidden_name_.c_str());
    named_ = link_as(hidden_name_);  // only a rename can replace a file
  }
  check_written(named_ && ::rename(hidden_name_.c_str(), path.c_str()) == 0, path);
  named_ = false;
}

void write_atomically(const std::filesystem::path& path, const WriteFile& write) {
  Draft{path, write}.publish(path);
}

}  // namespace stepbench
