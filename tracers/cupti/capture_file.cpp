#include <concepts>
#include <cstring>
#include <numeric>
#include <ostream>

#include "stepbench/support/atomic_file.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/input_file.hpp"
#include "stepbench/tracers/cupti/capture.hpp"

// After the signature come the members in the order of `members`: numbers as they lie in memory,
// like the records themselves, and each text, list or map behind its length.
namespace stepbench::cuda {
namespace {

constexpr std::string_view signature = "stepbench CUPTI capture 1\n";

void members(auto& capture, auto& visit) {
  visit(capture.version);
  visit(capture.start_ns);
  visit(capture.end_ns);
  visit(capture.holes_from_ns);
  visit(capture.losses);
  visit(capture.kernel_names);
  visit(capture.function_names);
  visit(capture.sizes);
  visit(capture.bytes);
}

struct Writer {
  void operator()(std::integral auto number) {
    out.write(reinterpret_cast<const char*>(&number), sizeof number);
  }
  void operator()(const std::optional<Ns>& time) { (*this)(time.value_or(0)); }
  void operator()(const std::string& text) {
    (*this)(std::uint64_t{text.size()});
    out << text;
  }
  template <class Key, class Value>
  void operator()(const std::pair<Key, Value>& entry) {
    (*this)(entry.first);
    (*this)(entry.second);
  }
  void operator()(const std::ranges::sized_range auto& items) {
    (*this)(std::uint64_t{items.size()});
    for (const auto& item : items) (*this)(item);
  }

  std::ostream& out;
};

// Every item takes at least a byte, so a corrupt length hits the end of the file before it can
// exhaust memory.
struct Reader {
  std::string_view take(std::uint64_t count) {
    if (count > rest.size()) throw InputError(path.string() + ": the capture is cut short");
    const std::string_view taken = rest.substr(0, count);
    rest.remove_prefix(count);
    return taken;
  }
  template <class Value>
  Value next() {
    Value value{};
    (*this)(value);
    return value;
  }
  void operator()(std::integral auto& number) {
    std::memcpy(&number, take(sizeof number).data(), sizeof number);
  }
  void operator()(std::optional<Ns>& time) {
    if (const Ns value = next<Ns>(); value != 0) time = value;
  }
  void operator()(std::string& text) { text = take(next<std::uint64_t>()); }
  void operator()(std::vector<std::uint32_t>& list) {
    for (auto left = next<std::uint64_t>(); left > 0; --left) list.push_back(next<std::uint32_t>());
  }
  template <class Key, class Value>
  void operator()(std::map<Key, Value>& map) {
    for (auto left = next<std::uint64_t>(); left > 0; --left) (*this)(map[next<Key>()]);
  }

  const std::filesystem::path& path;
  std::string_view rest;
};

std::string read_whole(const std::filesystem::path& path) {
  constexpr std::size_t limit_bytes = std::size_t{4} << 30;
  InputFile file{path};
  std::string bytes;
  std::string piece(1 << 16, '\0');
  while (const std::size_t count = file.read(piece.data(), piece.size())) {
    bytes.append(piece, 0, count);
    if (bytes.size() > limit_bytes) throw InputError(path.string() + " is larger than 4 GiB");
  }
  return bytes;
}

}  // namespace

void save_capture(const Capture& capture, const std::filesystem::path& path) {
  write_atomically(path, [&](std::ostream& out) {
    out << signature;
    Writer writer{out};
    members(capture, writer);
  });
}

Capture load_capture(const std::filesystem::path& path) {
  const std::string file = read_whole(path);
  if (!file.starts_with(signature)) throw InputError(path.string() + " is not a CUPTI capture");
  Reader reader{path, std::string_view{file}.substr(signature.size())};
  Capture capture;
  members(capture, reader);
  if (std::accumulate(capture.sizes.begin(), capture.sizes.end(), std::size_t{0}) !=
      capture.bytes.size()) {
    throw InputError(path.string() + ": the records' sizes do not add up to the buffers'");
  }
  return capture;
}

}  // namespace stepbench::cuda
