#include "stepbench/support/decompress.hpp"

#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include <algorithm>
#include <cstdint>
#include <new>

namespace stepbench {
namespace {

// ISA-L's inflate is about three times as fast as zlib's, and unlike libdeflate's it can stream.
class Gunzip : public Decompressor {
 public:
  Gunzip() { start_member(); }

  bool advance(std::span<char>& in, std::span<char>& out) override {
    if (is_whole()) {
      // As gzip does, ignore padding after the last member.
      padded_ = padded_ || (!in.empty() && in.front() != '\x1f');
      if (padded_) in = {};
      if (in.empty()) return true;
      start_member();
    }
    constexpr std::size_t most = 1U << 30U;
    state_.next_in = reinterpret_cast<std::uint8_t*>(in.data());
    state_.next_out = reinterpret_cast<std::uint8_t*>(out.data());
    const auto given = state_.avail_in = static_cast<std::uint32_t>(std::min(in.size(), most));
    const auto room = state_.avail_out = static_cast<std::uint32_t>(std::min(out.size(), most));
    const bool sound = isal_inflate(&state_) == ISAL_DECOMP_OK;
    in = in.subspan(given - state_.avail_in);
    out = out.subspan(room - state_.avail_out);
    return sound;
  }

  bool is_whole() const override { return state_.block_state == ISAL_BLOCK_FINISH; }

 private:
  void start_member() {
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP;
  }

  inflate_state state_{};
  bool padded_ = false;
};

class Unzstd : public Decompressor {
 public:
  Unzstd() {
    if (!stream_) throw std::bad_alloc{};
    constexpr int largest_window_log = 31;  // of `zstd --long=31`
    ZSTD_DCtx_setParameter(stream_.get(), ZSTD_d_windowLogMax, largest_window_log);
  }

  bool advance(std::span<char>& in, std::span<char>& out) override {
    if (whole_ && in.empty()) return true;
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const std::size_t status = ZSTD_decompressStream(stream_.get(), &to, &from);
    in = in.subspan(from.pos);
    out = out.subspan(to.pos);
    whole_ = status == 0;
    return ZSTD_isError(status) == 0;
  }

  bool is_whole() const override { return whole_; }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> stream_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  bool whole_ = false;
};

}  // namespace

std::unique_ptr<Decompressor> decompressor_for(std::string_view start) {
  if (start.starts_with("\x1f\x8b")) return std::make_unique<Gunzip>();
  // The second is a skippable frame, which pzstd writes first.
  if (start.starts_with("\x28\xb5\x2f\xfd") || start.starts_with("\x50\x2a\x4d\x18"))
    return std::make_unique<Unzstd>();
  return nullptr;
}

}  // namespace stepbench
