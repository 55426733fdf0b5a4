#include "stepbench/trace/user_code.hpp"

#include <algorithm>
#include <charconv>

#include "stepbench/support/name_pattern.hpp"

namespace stepbench {
namespace {

// clang-format off
constexpr NamePattern installed_files[] = {
    "*/site-packages/*", "*/dist-packages/*", "*/lib/python3*", "*/lib64/python3*",
    "*/stepbench/_*", "*/stepbench/frameworks/*", "*/stepbench/keras.py",
    "*/stepbench/pytest_plugin.py", "*/stepbench/lightning.py", "*/stepbench/transformers.py", "<frozen*", "<eval_with_key*",
    "*torchinductor_*", "*__autograph_generated_*",
};

/// The first part of a file's name, without ".py".
constexpr NamePattern known_libraries[] = {
    "*-packages", "copyreg", "torch", "torchvision", "torchaudio", "torchrec", "torchmetrics", "triton", "transformers",
    "accelerate", "datasets", "tokenizers", "diffusers", "peft", "timm", "deepspeed",
    "lightning*", "pytorch_lightning", "vllm", "numpy", "scipy", "pandas", "sklearn", "PIL",
    "cv2", "albumentations", "einops", "tqdm", "wandb", "jax", "flax", "tensorflow", "keras",
    "IPython", "ipykernel", "stepbench", "python3*", "multiprocessing", "concurrent", "asyncio",
    "collections", "importlib", "logging", "json", "re", "threading", "queue", "selectors",
    "socket", "subprocess", "contextlib", "functools", "typing", "enum", "abc", "copy",
    "dataclasses", "inspect", "os", "posixpath", "genericpath", "pathlib", "random", "runpy",
    "warnings", "weakref", "_*", "<*",
};
// clang-format on

}  // namespace

bool is_installed_file(std::string_view file) { return any_match(installed_files, file); }

bool is_known_library(std::string_view file) {
  if (file.empty() || is_installed_file(file)) return true;
  if (file.starts_with("<ipython")) return false;
  return any_match(known_libraries, file.substr(0, std::min(file.find('/'), file.rfind(".py"))));
}

Frame kineto_frame(std::string_view text) {
  const std::size_t close = text.find("): ");
  const std::size_t open = text.rfind('(', close);
  if (close == text.npos || open == text.npos) return {text};
  std::int64_t line = 0;
  const auto read = std::from_chars(text.data() + open + 1, text.data() + close, line);
  if (read.ec != std::errc{} || read.ptr != text.data() + close) return {text};
  return {text.substr(close + 3), text.substr(0, open), line};
}

}  // namespace stepbench
