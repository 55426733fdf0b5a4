#include "stepbench/support/input_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <array>

#include "stepbench/support/descriptor.hpp"
#include "stepbench/support/encoding.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench {

InputFile::InputFile(const std::filesystem::path& path)
    : name_{path.string()},
      stream_{nullptr, [](void* stream) { gzclose(static_cast<gzFile>(stream)); }} {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) {
    throw InputError(fmt::format("cannot read {}: it is a folder", name_));
  }
  stream_.reset(name_ == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rbe"));
  if (!stream_) throw InputError(fmt::format("cannot read {}: {}", name_, errno_message()));
}

std::size_t InputFile::read(void* into, std::size_t size) {
  auto* stream = static_cast<gzFile>(stream_.get());
  const std::size_t count = gzfread(into, 1, size, stream);
  if (count == size) return count;
  int code = Z_OK;
  gzerror(stream, &code);
  cut_short_ = code == Z_BUF_ERROR;
  if (code == Z_OK || cut_short_) return count;
  throw InputError(fmt::format("cannot read {}: {}", name_,
                               code == Z_ERRNO ? errno_message() : "its gzip data is damaged"));
}

std::string read_file(const std::filesystem::path& path, std::size_t limit_bytes) {
  InputFile file{path};
  std::string bytes;
  std::array<char, 1 << 16> block;
  while (const std::size_t count = file.read(block.data(), block.size())) {
    bytes.append(block.data(), count);
    if (bytes.size() > limit_bytes) {
      throw InputError(fmt::format("{} is larger than the limit of {}", path.string(),
                                   format_bytes(static_cast<double>(limit_bytes))));
    }
  }
  if (file.cut_short()) throw InputError(path.string() + ": its gzip data is cut short");
  return bytes;
}

std::string read_text_file(const std::filesystem::path& path, std::size_t limit_bytes) {
  const std::string bytes = read_file(path, limit_bytes);
  try {
    return decode_text(bytes);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

std::string read_system_file(const std::filesystem::path& path) {
  const Descriptor file{::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  std::array<char, 4096> block;
  std::string text;
  for (ssize_t count = 0; file && (count = ::read(file.get(), block.data(), block.size())) > 0;) {
    text.append(block.data(), count);
  }
  return std::string{trim(text)};
}

}  // namespace stepbench
