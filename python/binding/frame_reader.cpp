#include "frame_reader.hpp"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <unordered_map>

#include "binding.hpp"
#include "code_lifetimes.hpp"
#include "gil_watch.hpp"
#include "line_table.hpp"
#include "stepbench/support/descriptor.hpp"
#include "stepbench/support/encoding.hpp"
#include "stepbench/trace/user_code.hpp"

#if PY_VERSION_HEX < 0x030B0000
#include <frameobject.h>
#endif

namespace stepbench::python {
namespace {

using Address = std::uintptr_t;

// Offsets of a frame's code object and of its caller. From 3.11 on the struct is private, so
// `make_frame_reader` checks them against a frame that it knows.
#if PY_VERSION_HEX >= 0x030C0000
constexpr Address code_offset = 0;
constexpr Address caller_offset = sizeof(void*);
#elif PY_VERSION_HEX >= 0x030B0000
constexpr Address code_offset = 4 * sizeof(void*);
constexpr Address caller_offset = 6 * sizeof(void*);
#else
constexpr Address code_offset = offsetof(PyFrameObject, f_code);
constexpr Address caller_offset = offsetof(PyFrameObject, f_back);
#endif

#if PY_VERSION_HEX >= 0x030B0000
constexpr Address name_offset = offsetof(PyCodeObject, co_qualname);
constexpr Address instruction_offset = 7 * sizeof(void*);
#else
constexpr Address name_offset = offsetof(PyCodeObject, co_name);
#endif

constexpr int deepest = 256;
constexpr Address longest_text = 1024;
constexpr Address longest_line_table = 1 << 20;

template <class T>
Address address_of(const T* pointer) {
  return reinterpret_cast<Address>(pointer);
}

// Reads this process's memory through the kernel. The interpreter frees and reuses frames while we
// follow them; read this way, a stale pointer gives zeros or garbage, but never a crash.
class OwnMemory {
 public:
  /// Forgets what was read before.
  void refresh() { used_ = 0; }

  template <class T = Address>
  T at(Address address) {
    T value{};
    const Address offset = address % block_bytes;
    if (offset + sizeof value <= block_bytes) {
      std::memcpy(&value, &block(address - offset).bytes[offset], sizeof value);
    } else {
      read(address, &value, sizeof value);
    }
    return value;
  }

  void read(Address address, void* into, std::size_t size) const {
    if (::pread(file_.get(), into, size, static_cast<off_t>(address)) !=
        static_cast<ssize_t>(size)) {
      std::memset(into, 0, size);
    }
  }

 private:
  // Frames lie side by side, so one read gives most of a stack, as it was at one instant.
  static constexpr Address block_bytes = 4096;
  struct Block {
    Address start;
    std::array<std::byte, block_bytes> bytes;
  };

  const Block& block(Address start) {
    for (std::size_t i = 0; i < std::min(used_, blocks_.size()); ++i) {
      if (blocks_[i].start == start) return blocks_[i];
    }
    Block& fresh = blocks_[used_++ % blocks_.size()];
    fresh.start = start;
    read(start, fresh.bytes.data(), block_bytes);
    return fresh;
  }

  Descriptor file_{::open("/proc/self/mem", O_RDONLY | O_CLOEXEC)};
  std::array<Block, 8> blocks_{};
  std::size_t used_ = 0;
};

class FrameReader final : public StackSource {
 public:
  struct Running {
    Address code = 0;
    std::int64_t offset = 0;  // of its instruction, in bytes
  };

  /// The frames now running, the innermost first.
  std::vector<Running> frames() {
    memory_.refresh();
    ++walks_;
    std::vector<Running> found;
    for (Address frame = innermost_frame(); frame != 0 && found.size() < deepest;
         frame = memory_.at(frame + caller_offset)) {
      const Address code = memory_.at(frame + code_offset) & ~Address{3};  // low bits are tags
      found.push_back({code, offset_in(frame, code)});
    }
    return found;
  }

  Reading read() override {
    std::vector<Running> running = whole_stack();
    running.resize(running.size() - std::min(running.size(), outer_frames_in(running)));
    std::vector<FrameId> frames;
    std::optional<FrameId> line;
    if (gil_.waiting()) frames.push_back(table_.add_frame({gil_wait_frame}));
    for (const Running& one : running) {
      const auto frame = frame_of(one.code);
      if (!frame) continue;
      frames.push_back(*frame);
      // The methods that dataclasses generate have this file name, but so has `python -c`.
      const bool generated =
          table_.frame(*frame).file == "<string>" && table_.frame(*frame).name.ends_with("__");
      if (lines_known_ && !line && known_[one.code].is_users && !generated)
        line = running_line(one);
    }
    return {table_.add_stack(frames), line ? table_.add_stack(std::array{*line}) : empty_stack};
  }

  /// Tests the offsets against a frame whose line is known.
  void check_lines(const Running& frame, int line) {
    lines_known_ = frame_of(frame.code) && table_.frame(running_line(frame)).line == line;
  }

  const StackTable& table() const override { return table_; }

  /// Call it on the thread that is read. The frames that are running now only started the run, so
  /// later stacks can leave them out.
  void start_here(bool hide_callers) {
    const std::vector<Running> callers = frames();
    if (!callers.empty()) outermost_code_ = callers.back().code;
    if (hide_callers) callers_ = callers;
  }

 private:
  // A generator that yields during a walk forgets its caller, so the walk ends early. In code such
  // as the json module's encoder, every second walk does.
  std::vector<Running> whole_stack() {
    constexpr int most_walks = 12;
    for (int walk = 1;; ++walk) {
      std::vector<Running> found = frames();
      const bool whole = outermost_code_ == 0 || found.size() == deepest ||
                         (!found.empty() && found.back().code == outermost_code_);
      if (whole || walk == most_walks) return found;
    }
  }

  Address innermost_frame() {
#if PY_VERSION_HEX >= 0x030D0000
    return memory_.at(address_of(&thread_->current_frame));
#elif PY_VERSION_HEX >= 0x030B0000
    return memory_.at(memory_.at(address_of(&thread_->cframe)) +
                      offsetof(_PyCFrame, current_frame));
#else
    return memory_.at(address_of(&thread_->frame));
#endif
  }

  std::int64_t offset_in(Address frame, [[maybe_unused]] Address code) {
#if PY_VERSION_HEX >= 0x030B0000
    return static_cast<std::int64_t>(memory_.at(frame + instruction_offset) - code -
                                     offsetof(PyCodeObject, co_code_adaptive));
#else
    return 2 * std::int64_t{memory_.at<int>(frame + offsetof(PyFrameObject, f_lasti))};
#endif
  }

  FrameId running_line(const Running& running) {
    KnownCode& code = known_[running.code];
    const Address bytes = code.line_table.empty()
                              ? memory_.at(running.code + offsetof(PyCodeObject, co_linetable))
                              : 0;
    if (bytes != 0 && is_a(bytes, PyBytes_Type)) {
      code.line_table.resize(
          std::min(memory_.at(bytes + offsetof(PyVarObject, ob_size)), longest_line_table));
      memory_.read(bytes + offsetof(PyBytesObject, ob_sval), code.line_table.data(),
                   code.line_table.size());
    }
    Frame frame = table_.frame(code.frame);
    frame.line = line_at(code.line_table, frame.line, running.offset);
    return table_.add_frame(frame);
  }

  std::size_t outer_frames_in(const std::vector<Running>& running) const {
    const auto same = [](const Running& a, const Running& b) { return a.code == b.code; };
    return std::mismatch(running.rbegin(), running.rend(), callers_.rbegin(), callers_.rend(), same)
               .first -
           running.rbegin();
  }

  bool is_a(Address object, const PyTypeObject& type) {
    return memory_.at(object + offsetof(PyObject, ob_type)) == address_of(&type);
  }

  std::string text_at(Address object) {
    if (!is_a(object, PyUnicode_Type)) return "";
    const auto header = memory_.at<PyASCIIObject>(object);
    const Address width = header.state.kind;
    if (!header.state.compact || (width != 1 && width != 2 && width != 4)) return "";
    const Address first =
        object + (header.state.ascii ? sizeof(PyASCIIObject) : sizeof(PyCompactUnicodeObject));
    std::u32string letters;
    for (Address i = 0; i < std::min<Address>(header.length, longest_text); ++i) {
      const std::uint32_t letter = width == 1   ? memory_.at<std::uint8_t>(first + i)
                                   : width == 2 ? memory_.at<std::uint16_t>(first + 2 * i)
                                                : memory_.at<std::uint32_t>(first + 4 * i);
      letters += static_cast<char32_t>(letter);
    }
    return utf8_of(letters);
  }

  std::optional<FrameId> read_frame(Address code) {
    if (!is_a(code, PyCode_Type)) return std::nullopt;
    const std::string name = text_at(memory_.at(code + name_offset));
    if (name.empty() || name == "<interpreter trampoline>") return std::nullopt;
    return table_.add_frame({name, text_at(memory_.at(code + offsetof(PyCodeObject, co_filename))),
                             memory_.at<int>(code + offsetof(PyCodeObject, co_firstlineno))});
  }

  // Reading a name takes system calls, so it is cached until the code object is freed. A walk can
  // reach an object just after it was freed, so a name is trusted only once two walks agree on it.
  std::optional<FrameId> frame_of(Address code) {
    const std::uint32_t generation = code_generation(code);
    const auto known = known_.find(code);
    const bool current = known != known_.end() && known->second.generation == generation;
    if (current && (known->second.confirmed || known->second.walk == walks_)) {
      return known->second.frame;
    }
    const std::optional<FrameId> frame = read_frame(code);
    if (!frame) return std::nullopt;
    const bool confirmed = current && known->second.frame == *frame;
    known_[code] = {*frame, generation, walks_, confirmed,
                    !is_installed_file(table_.frame(*frame).file)};
    return frame;
  }

  struct KnownCode {
    FrameId frame = 0;
    std::uint32_t generation = 0;
    std::uint64_t walk = 0;  // in which it was read
    bool confirmed = false;
    bool is_users = false;
    std::string line_table{};  // read when it is first needed
  };

  const PyThreadState* thread_ = PyThreadState_Get();
  OwnMemory memory_;
  GilWatch gil_;
  std::vector<Running> callers_;
  Address outermost_code_ = 0;
  bool lines_known_ = true;
  std::uint64_t walks_ = 0;
  std::unordered_map<Address, KnownCode> known_;
  StackTable table_;
};

}  // namespace

std::shared_ptr<StackSource> make_frame_reader(bool hide_callers) {
  const auto reader = std::make_shared<FrameReader>();
  if (PyFrameObject* frame = PyEval_GetFrame()) {
    const nb::object code = nb::steal(reinterpret_cast<PyObject*>(PyFrame_GetCode(frame)));
    const auto found = reader->frames();
    if (found.empty() || found.front().code != address_of(code.ptr())) return nullptr;
    reader->check_lines(found.front(), PyFrame_GetLineNumber(frame));
  }
  watch_code_objects();
  reader->start_here(hide_callers);
  return reader;
}

}  // namespace stepbench::python
