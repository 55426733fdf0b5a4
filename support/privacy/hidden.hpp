#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace stepbench::privacy {

/// What stands in for `text`: "hidden-" and 32 bits of its SHA-1. It is the same on every machine,
/// so two results can be checked for the same value. A stand-in is returned as it is.
std::string hidden(std::string_view text);

bool is_hidden(std::string_view text);

enum class Secrecy : std::uint8_t {
  possible,  ///< free text. It is hidden in errors, but stays where the program uses it as a name
  likely,
};

/// From now on, `known_secrets` has this text, and the parts of it that could be quoted alone.
void remember_secret(std::string_view text, Secrecy secrecy);

/// Those that were remembered with at least that secrecy, and the values of the environment's
/// variables that are named like a secret. The longest come first.
std::vector<std::string> known_secrets(Secrecy least);

}  // namespace stepbench::privacy
