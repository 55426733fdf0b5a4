#pragma once

#include <string>
#include <string_view>
#include <vector>

// Values that a user gave. Only what is known to be safe is kept; the rest is hidden, here and
// wherever else it turns up later.
namespace stepbench::privacy {

/// The value of the parameter `key`, as it may be published: a number, a choice, a plain name, or a
/// path of such names.
std::string public_value(std::string_view key, std::string_view text);

/// "KEY=A,B" with each value as it may be published.
std::string public_assignment(std::string_view key, const std::vector<std::string>& values);

/// Marks a text as one of the choices that a parameter declares, which are never secret.
void allow_choice(std::string_view text);

/// A program's arguments as one line, with its flags kept and their values as by `public_value`.
std::string public_arguments(const std::vector<std::string>& words);

}  // namespace stepbench::privacy
