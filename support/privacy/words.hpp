#pragma once

#include <string_view>

// What a piece of text looks like. docs/safety.md gives these rules for users.
namespace stepbench::privacy {

/// Whether it is a short name of ordinary words and numbers, such as "resnet50", "cuda:0",
/// "all-MiniLM-L6-v2" or "1x3x224x224".
bool is_plain_name(std::string_view text);

/// Whether it is a long run of letters and digits that is no word, as access tokens are.
bool looks_random(std::string_view word);

/// Whether it has only the characters that keys and tokens are made of, and so no blanks or markup.
bool is_one_token(std::string_view text);

/// Whether a parameter or a variable of this name holds a secret: "hf_token", "dbPassword".
bool names_a_secret(std::string_view key);

/// Whether it holds a person's or a machine's name: "user", "master_addr".
bool names_an_identity(std::string_view key);

/// Whether it holds a common setting of a model or a run: "model", "BACKEND".
bool names_a_setting(std::string_view key);

/// Whether it is an IPv4 address, or a name with a domain such as .com or .internal.
bool is_network_address(std::string_view text);

}  // namespace stepbench::privacy
