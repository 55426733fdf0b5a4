#include "stepbench/tracers/formats/file_kind.hpp"

#include <fmt/format.h>

namespace stepbench {

FileKind kind_of_file(const std::filesystem::path& path) {
  try {
    formats::ByteStream in{path, ReadOptions{}.max_bytes};
    const formats::Reader* reader = formats::find_reader(in);
    return reader != nullptr ? reader->kind : FileKind::unknown;
  } catch (const formats::BadTrace& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace stepbench
