#include "stepbench/report/html/packer.hpp"

#include <zlib.h>

#include <protozero/buffer_string.hpp>
#include <protozero/varint.hpp>

#include "stepbench/support/encoding.hpp"
#include "stepbench/support/errors.hpp"

namespace stepbench::html {

void Packer::add(std::int64_t value) {
  protozero::add_varint_to_buffer(&bytes_, protozero::encode_zigzag64(value));
}

std::string Packer::text() const {
  uLongf size = compressBound(bytes_.size());
  std::string deflated(size, '\0');
  // Times are close to random, so a higher compression level saves almost nothing.
  if (compress2(reinterpret_cast<Bytef*>(deflated.data()), &size,
                reinterpret_cast<const Bytef*>(bytes_.data()), bytes_.size(),
                Z_BEST_SPEED) != Z_OK) {
    throw Error("not enough memory to compress the report's timeline");
  }
  deflated.resize(size);
  return base64(deflated);
}

}  // namespace stepbench::html
