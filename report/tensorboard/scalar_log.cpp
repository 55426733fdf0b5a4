#include "stepbench/report/tensorboard/scalar_log.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <chrono>
#include <numeric>
#include <protozero/pbf_writer.hpp>

#include <boost/crc.hpp>
#include "stepbench/support/encoding.hpp"
#include "stepbench/support/errors.hpp"

namespace stepbench {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view file_prefix = "events.out.tfevents.";
constexpr std::string_view file_suffix = ".stepbench";
constexpr std::size_t most_points_at_once = 25;
constexpr std::size_t most_points_at_end = 1000;  // as many as TensorBoard shows

// TFRecord's checksum: CRC-32C, rotated and offset.
std::uint32_t masked_crc(std::string_view bytes) {
  boost::crc_optimal<32, 0x1EDC6F41, 0xFFFFFFFF, 0xFFFFFFFF, true, true> crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return std::rotr(static_cast<std::uint32_t>(crc.checksum()), 15) + 0xa282ead8U;
}

std::string little_endian(std::uint64_t value, std::size_t size) {
  std::string bytes;
  for (std::size_t i = 0; i < size; ++i) bytes += static_cast<char>(value >> (8 * i));
  return bytes;
}

double unix_seconds() {
  return std::chrono::duration<double>{std::chrono::system_clock::now().time_since_epoch()}.count();
}

// A record that holds a tensorflow.Event, whose other fields `fill` adds.
template <class Fill>
std::string event_record(Fill fill) {
  std::string event;
  protozero::pbf_writer writer{event};
  writer.add_double(1, unix_seconds());  // wall_time
  fill(writer);
  const std::string length = little_endian(event.size(), 8);
  return length + little_endian(masked_crc(length), 4) + event +
         little_endian(masked_crc(event), 4);
}

std::string scalar_record(std::size_t step, std::string_view tag, double scalar) {
  return event_record([&](protozero::pbf_writer& event) {
    event.add_uint64(2, step);
    protozero::pbf_writer summary{event, 5};
    protozero::pbf_writer value{summary, 1};
    value.add_string(1, valid_utf8(tag));
    value.add_float(2, static_cast<float>(scalar));  // simple_value
  });
}

}  // namespace

ScalarLog::ScalarLog(const fs::path& folder) {
  static std::atomic<int> logs{0};
  path_ = folder / fmt::format("{}{:.0f}.{}.{}{}", file_prefix, unix_seconds(), getpid(), logs++,
                               file_suffix);
  unwritten_ = event_record([](protozero::pbf_writer& event) {
    event.add_string(3, "brain.Event:2");  // file_version
  });
}

void ScalarLog::queue(std::span<const double> samples_ns, const Metrics& metrics,
                      std::size_t most_points) {
  if (samples_ns.empty() || samples_ns.size() < samples_seen_) return;
  const std::size_t each = (samples_ns.size() - samples_seen_ + most_points - 1) / most_points;
  while (samples_seen_ < samples_ns.size()) {
    const auto part =
        samples_ns.subspan(samples_seen_, std::min(each, samples_ns.size() - samples_seen_));
    samples_seen_ += part.size();
    const double mean_ns = std::reduce(part.begin(), part.end()) / static_cast<double>(part.size());
    unwritten_ += scalar_record(samples_seen_ - 1, "step_time_ms", mean_ns / 1e6);
  }
  for (const auto& [name, value] : metrics) {
    unwritten_ += scalar_record(samples_seen_ - 1, name, value);
  }
}

bool ScalarLog::flush() {
  if (!file_) file_ = output_file(::open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
  while (file_ && !unwritten_.empty()) {
    const ssize_t written = ::write(file_.get(), unwritten_.data(), unwritten_.size());
    if (written < 0 && errno != EINTR) return false;
    unwritten_.erase(0, std::max<ssize_t>(written, 0));
  }
  return unwritten_.empty();
}

void ScalarLog::add(std::span<const double> samples_ns, const Metrics& metrics) {
  if (samples_ns.empty()) return;
  queue(samples_ns, metrics, most_points_at_once);
  flush();
}

void ScalarLog::finish(const Result& result, const fs::path& folder) {
  const fs::path final_path = folder / path_.filename();
  std::error_code ignored;
  if (file_ && final_path != path_) fs::rename(path_, final_path, ignored);
  path_ = final_path;
  for (const fs::directory_entry& entry : fs::directory_iterator{folder, ignored}) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with(file_prefix) && name.ends_with(file_suffix) && entry.path() != path_) {
      fs::remove(entry.path(), ignored);
    }
  }
  queue(result.samples_ns, result.metrics,
        samples_seen_ == 0 ? most_points_at_end : most_points_at_once);
  if (!flush()) throw Error(fmt::format("cannot write {}: {}", path_.string(), errno_message()));
}

void stream_scalars(RunOptions& options, Workload& workload, ScalarLog& log) {
  options.on_progress = [&, earlier = options.on_progress](const Progress& progress) {
    if (earlier) earlier(progress);
    if (!progress.samples_ns.empty()) log.add(progress.samples_ns, workload.running_metrics());
  };
}

}  // namespace stepbench
