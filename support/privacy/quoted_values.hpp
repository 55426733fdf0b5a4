#pragma once

#include <string>
#include <string_view>

namespace stepbench::privacy {

/// Hides the values that an error's message quotes: long random words, network and e-mail
/// addresses, and whatever follows a word such as `password=`, `--token` or `user "`.
std::string without_quoted_values(std::string_view message);

}  // namespace stepbench::privacy
