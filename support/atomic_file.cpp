#include "stepbench/support/atomic_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <fstream>

#include "stepbench/support/descriptor.hpp"
#include "stepbench/support/errors.hpp"

namespace stepbench {

void write_atomically(const std::filesystem::path& path,
                      const std::function<void(std::ostream&)>& write) {
  const auto draft =
      path.parent_path() / fmt::format(".{}.{}.tmp", path.filename().string(), gettid());
  const auto check = [&](bool done) {
    if (!done) throw Error(fmt::format("cannot write {}: {}", path.string(), errno_message()));
  };
  try {
    std::ofstream out{draft, std::ios::binary};
    check(out.is_open());
    write(out);
    out.close();
    check(!out.fail());
    const Descriptor written{::open(draft.c_str(), O_RDONLY | O_CLOEXEC)};
    check(written && (::fsync(written.get()) == 0 || errno == EINVAL));
    check(::rename(draft.c_str(), path.c_str()) == 0);
  } catch (...) {
    ::unlink(draft.c_str());
    throw;
  }
}

}  // namespace stepbench
