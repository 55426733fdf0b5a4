#include "stepbench/support/input_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "stepbench/support/decompress.hpp"
#include "stepbench/support/descriptor.hpp"
#include "stepbench/support/encoding.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench {

InputFile::InputFile(const std::filesystem::path& path)
    : name_{path.string()}, file_{nullptr, std::fclose}, block_(std::size_t{1} << 16U) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) {
    throw InputError(fmt::format("cannot read {}: it is a folder", name_));
  }
  file_.reset(name_ == "-" ? fdopen(dup(STDIN_FILENO), "rb") : std::fopen(path.c_str(), "rbe"));
  if (!file_) throw InputError(fmt::format("cannot read {}: {}", name_, errno_message()));
  unread_ = std::span{block_}.first(read_raw(block_));
  decompressor_ = decompressor_for({unread_.data(), unread_.size()});
}

InputFile::InputFile(InputFile&&) noexcept = default;
InputFile& InputFile::operator=(InputFile&&) noexcept = default;
InputFile::~InputFile() = default;

std::size_t InputFile::read_raw(std::span<char> into) {
  const std::size_t count = std::fread(into.data(), 1, into.size(), file_.get());
  if (std::ferror(file_.get()) != 0)
    throw InputError(fmt::format("cannot read {}: {}", name_, errno_message()));
  return count;
}

std::size_t InputFile::read(void* into, std::size_t size) {
  std::span<char> room{static_cast<char*>(into), size};
  if (!decompressor_) {
    const std::size_t held = std::min(size, unread_.size());
    std::ranges::copy(unread_.first(held), room.begin());
    unread_ = unread_.subspan(held);
    return held + read_raw(room.subspan(held));
  }
  while (!room.empty()) {
    if (unread_.empty()) unread_ = std::span{block_}.first(read_raw(block_));
    const std::size_t before = unread_.size() + room.size();
    if (!decompressor_->advance(unread_, room))
      throw InputError(fmt::format("cannot read {}: its compressed data is damaged", name_));
    if (unread_.size() + room.size() < before) continue;
    cut_short_ = !decompressor_->is_whole();
    break;
  }
  return size - room.size();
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
  if (file.cut_short()) throw InputError(path.string() + ": its compressed data is cut short");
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
