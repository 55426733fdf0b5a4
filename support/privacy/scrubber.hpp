#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace stepbench::privacy {

/// Makes text safe to publish: without secrets, URLs, absolute paths, or the names of this user and
/// this machine. Scrubbing its output again changes nothing.
class Scrubber {
 public:
  /// Takes note of the current folder, the environment and the secrets that are known by now.
  Scrubber();

  /// Relative to the project, or from its package on. Any other folder is hidden.
  std::string path(std::string_view path) const;

  /// For the name of an op, a span or a run, and for our own sentences about them. Names that only
  /// look like paths, such as ONNX's "/encoder/layer.0/MatMul", stay.
  std::string name(std::string_view text) const;

  /// For an error's message, which may quote anything.
  std::string message(std::string_view text) const;

  /// Whether the text holds the name of this user or this machine.
  bool has_identity(std::string_view text) const;

 private:
  std::string without_known(std::string text, bool in_error) const;
  std::string without_places(std::string_view text, bool any_path) const;
  std::size_t path_length(std::string_view text, char before) const;
  std::string without_folder(std::string_view path) const;

  std::vector<std::string> secrets_;
  std::vector<std::string> possible_secrets_;
  std::vector<std::string> identities_;
  std::vector<std::string> projects_;  // each ends with a slash
  std::string home_;
};

}  // namespace stepbench::privacy
