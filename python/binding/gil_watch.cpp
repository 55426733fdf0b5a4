#include "gil_watch.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

namespace stepbench::python {

// The GIL's mutex and condition variable lie within the interpreter's `_PyRuntime`, and the locks
// of Python programs do not. So its address range is all that we need, and no private layout.
GilWatch::GilWatch() : system_call_{::open("/proc/thread-self/syscall", O_RDONLY | O_CLOEXEC)} {
  const void* runtime = dlsym(RTLD_DEFAULT, "_PyRuntime");
  Dl_info place{};
  void* symbol = nullptr;
  if (dladdr1(runtime, &place, &symbol, RTLD_DL_SYMENT) == 0 || symbol == nullptr) return;
  runtime_begin_ = reinterpret_cast<std::uintptr_t>(runtime);
  runtime_end_ = runtime_begin_ + static_cast<const ElfW(Sym)*>(symbol)->st_size;
}

bool GilWatch::waiting() const {
  // "running", or the call's number and then its arguments in hexadecimal.
  std::array<char, 64> text{};
  if (::pread(system_call_.get(), text.data(), text.size() - 1, 0) <= 0) return false;
  char* rest = nullptr;
  if (std::strtol(text.data(), &rest, 10) != SYS_futex) return false;
  const std::uintptr_t address = std::strtoull(rest, nullptr, 16);
  return runtime_begin_ <= address && address < runtime_end_;
}

}  // namespace stepbench::python
