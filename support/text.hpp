#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace stepbench {

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

/// The pieces between separators, trimmed. Empty text gives one empty piece.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& pieces, std::string_view separator);

/// "unknown KIND 'name'; did you mean 'nearest'? ...", with the valid names.
std::string unknown_name(std::string_view kind, std::string_view name,
                         const std::vector<std::string>& valid);

/// `text` with U+FFFD in place of each byte that is not part of a UTF-8 character.
std::string valid_utf8(std::string_view text);

/// `text` as valid UTF-8 with control characters spelled out (\x1b), safe to print on a terminal.
std::string printable(std::string_view text);

/// A text file's bytes as UTF-8: drops a byte-order mark and converts UTF-16.
std::string decode_text(std::string_view bytes);

}  // namespace stepbench
