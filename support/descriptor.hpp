#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <utility>

namespace stepbench {

/// Owns a file descriptor. False when it holds none, as after a failed `open`.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_{number} {}
  Descriptor(Descriptor&& other) noexcept : number_{std::exchange(other.number_, -1)} {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }

  /// Gives it a number from `least` on, if it has a lower one and there is room.
  Descriptor moved_up_to(int least) && {
    Descriptor higher{number_ < 0 || number_ >= least ? -1
                                                      : fcntl(number_, F_DUPFD_CLOEXEC, least)};
    return higher ? std::move(higher) : std::move(*this);
  }

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

/// For a file that we write. If standard error is closed, the file could get its number, and with
/// that the program's messages.
inline Descriptor output_file(int number) { return Descriptor{number}.moved_up_to(10); }

}  // namespace stepbench
