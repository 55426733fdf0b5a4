#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace stepbench {

/// `text` without the spaces, tabs and line breaks at its ends.
std::string_view trim(std::string_view text);

/// Changes only the letters A to Z, whatever the locale.
std::string lower_case(std::string_view text);

/// For comparing words that people typed: lower case in any script, with forms such as full-width
/// brackets replaced by the plain ones (Unicode's NFKC).
std::string fold_case(std::string_view text);

/// The pieces between separators, trimmed. Empty text gives one empty piece.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& pieces, std::string_view separator);

/// "unknown KIND 'name'; did you mean 'nearest'? ...", with the valid names.
std::string unknown_name(std::string_view kind, std::string_view name,
                         const std::vector<std::string>& valid);

/// Up to `most` of `names`, the most like `name` first. One that holds `name` counts as near.
std::vector<std::string> nearest_names(std::string_view name, std::vector<std::string> names,
                                       std::size_t most);

/// `text` as valid UTF-8 with control characters spelled out (\x1b), safe to print on a terminal.
std::string printable(std::string_view text);

/// `word` as one word of a shell's command, in quotes if it needs them.
std::string shell_word(std::string_view word);
/// The same, always in quotes, which sets it apart within a sentence.
std::string shell_quoted(std::string_view word);

/// The columns that `text` takes on a terminal: two for a CJK character, none for an accent mark.
int width_of(std::string_view text);

/// The longest start of `text` that fits in `columns`.
std::string_view leading_columns(std::string_view text, int columns);

/// `text` if it fits in `columns`, or else its start and an ellipsis.
std::string shortened_to(std::string_view text, int columns);

}  // namespace stepbench
