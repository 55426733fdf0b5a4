#include "stepbench/support/text_stream.hpp"

#include <boost/iostreams/device/back_inserter.hpp>
#include <boost/iostreams/stream.hpp>

namespace stepbench {

std::string text_written_by(const std::function<void(std::ostream&)>& write) {
  std::string text;
  boost::iostreams::stream<boost::iostreams::back_insert_device<std::string>> out{text};
  write(out);
  out.close();
  return text;
}

}  // namespace stepbench
