#include "stepbench/tracers/collect/unwinder.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>
#include <tuple>

#include "stepbench/tracers/collect/function_names.hpp"

namespace stepbench::collect {
namespace {

constexpr std::size_t deepest_stack = 64;

// For code without unwind tables.
std::optional<Registers> by_frame_pointer(const Registers& registers, const StackCopy& stack) {
  const auto frame = stack.read(registers.frame);
  const auto code = stack.read(registers.frame + 8);
  if (!frame || !code || registers.frame < registers.stack) return std::nullopt;
  return Registers{.frame = *frame, .stack = registers.frame + 16, .code = *code};
}

// Compilers that generate code list it in this file, when asked to: START SIZE NAME, in hex.
auto read_perf_map(std::int32_t process) {
  std::map<std::uint64_t, std::pair<std::uint64_t, std::string>> functions;  // by their ends
  std::ifstream file{"/tmp/perf-" + std::to_string(process) + ".map"};
  for (std::string line; std::getline(file, line);) {
    std::istringstream fields{line};
    std::uint64_t begin = 0;
    std::uint64_t size = 0;
    std::string name;
    if (std::getline(fields >> std::hex >> begin >> size >> std::ws, name)) {
      functions[begin + size] = {begin, name};
    }
  }
  return functions;
}

}  // namespace

Unwinder::File& Unwinder::file_at(const std::string& path) {
  const auto [entry, added] = files_.try_emplace(path);
  if (added) entry->second = {path, path.starts_with('/') ? open_code_file(path) : nullptr};
  return entry->second;
}

std::uint32_t Unwinder::add(const RawSample& raw, const AddressSpaces& spaces) {
  std::vector<Place> places;
  if (raw.in_kernel) places.push_back({&file_at("[kernel]")});
  const StackCopy stack{raw.registers.stack, raw.stack};
  std::optional<Registers> registers = raw.registers;
  for (bool leaf = true; registers && places.size() < deepest_stack; leaf = false) {
    // A return address may lie just past the end of the function that made the call.
    const std::uint64_t address = registers->code - (leaf ? 0 : 1);
    const auto* mapping = spaces.find(raw.process, address, raw.sample.time_ns);
    if (mapping == nullptr) break;
    std::optional<Registers> caller;
    if (mapping->path.empty() || mapping->path.starts_with("//")) {
      places.push_back({nullptr, address, raw.process});
    } else {
      File& file = file_at(mapping->path);
      places.push_back({&file, address - mapping->begin + mapping->offset});
      if (file.code) caller = file.code->caller(places.back().offset, *registers, stack);
    }
    registers = caller ? caller : by_frame_pointer(*registers, stack);
  }
  if (places.empty()) places.push_back({&file_at("[unknown]")});
  return stacks_.try_emplace(std::move(places), stacks_.size()).first->second;
}

FrameId Unwinder::add_frame(const Place& place, StackTable& table) {
  if (place.file == nullptr) {
    const auto [entry, added] = generated_.try_emplace(place.process);
    if (added) entry->second = read_perf_map(place.process);
    const auto found = entry->second.upper_bound(place.offset);
    const bool listed = found != entry->second.end() && found->second.first <= place.offset;
    return table.add_frame(
        {listed ? found->second.second : "[generated code]", "[generated code]"});
  }
  const std::string& path = place.file->path;
  const std::string library = path.substr(path.rfind('/') + 1);
  const std::string symbol = place.file->code ? place.file->code->symbol_at(place.offset) : "";
  if (!symbol.empty()) return table.add_frame({readable_name(symbol), library});
  return table.add_frame({library.starts_with('[') ? library : "[" + library + "]", library});
}

void Unwinder::name_stacks(Activity& activity, StackTable& table) {
  std::map<Place, FrameId> frame_at;
  std::vector<std::pair<StackId, bool>> named(stacks_.size());  // each stack's id, and `spinning`
  for (const auto& [places, number] : stacks_) {
    std::vector<FrameId> ids;
    std::vector<Frame> frames;
    for (const Place& place : places) {
      const auto [known, added] = frame_at.try_emplace(place);
      if (added) known->second = add_frame(place, table);
      const Frame frame = table.frame(known->second);
      const bool unnamed = frame.name.starts_with('[');
      if (unnamed && !ids.empty() && ids.back() == known->second) continue;
      ids.push_back(known->second);
      frames.push_back(frame);
      if (is_step_boundary(frame)) break;
    }
    const Place& leaf = places.front();
    named[number] = {table.add_stack(ids),
                     is_spinning(frames) || (leaf.file != nullptr && leaf.file->code &&
                                             leaf.file->code->follows_pause(leaf.offset))};
  }
  for (Activity::Sample& sample : activity.samples) {
    std::tie(sample.stack, sample.spinning) = named[sample.stack];
  }
  activity.no_symbols = why_no_code_files();
}

}  // namespace stepbench::collect
