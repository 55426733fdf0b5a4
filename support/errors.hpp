#pragma once

#include <exception>
#include <stdexcept>
#include <string>

namespace stepbench {

/// Work that was asked for correctly has failed. `bench` exits 1.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An option, a parameter or a file is wrong, and the message says how. `bench` exits 2.
class InputError : public Error {
 public:
  using Error::Error;
};

/// A step took longer than its timeout. The message says where it was.
class Timeout : public Error {
 public:
  using Error::Error;
};

/// The message of any exception, whatever its type.
std::string message_of(const std::exception_ptr& error);

/// The system's message for `errno`.
std::string errno_message();

/// As in "SIGSEGV (Segmentation fault)".
std::string signal_name(int number);

}  // namespace stepbench
