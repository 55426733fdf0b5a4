#include "stepbench/tracers/collect/stack_table.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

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

StackTable::File& StackTable::file_at(const std::string& path) {
  const auto [entry, added] = files_.try_emplace(path);
  if (added) entry->second = {path, path.starts_with('/') ? open_code_file(path) : nullptr};
  return entry->second;
}

std::uint32_t StackTable::add(const RawSample& raw, const AddressSpaces& spaces) {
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

NativeFunction StackTable::function_at(const Place& place) {
  if (place.file == nullptr) {
    const auto [entry, added] = generated_.try_emplace(place.process);
    if (added) entry->second = read_perf_map(place.process);
    const auto found = entry->second.upper_bound(place.offset);
    const bool listed = found != entry->second.end() && found->second.first <= place.offset;
    return {listed ? found->second.second : "[generated code]", "[generated code]"};
  }
  const std::string& path = place.file->path;
  const std::string library = path.substr(path.rfind('/') + 1);
  const std::string symbol = place.file->code ? place.file->code->symbol_at(place.offset) : "";
  if (!symbol.empty()) return {readable_name(symbol), library};
  return {library.starts_with('[') ? library : "[" + library + "]", library};
}

void StackTable::name_functions(Activity& activity) {
  std::map<std::pair<std::string, std::string>, std::uint32_t> by_name;
  std::map<Place, std::uint32_t> by_place;
  const auto number_of = [&](const Place& place) {
    const auto [known, new_place] = by_place.try_emplace(place);
    if (!new_place) return known->second;
    NativeFunction function = function_at(place);
    const auto [entry, added] =
        by_name.try_emplace({function.name, function.library}, by_name.size());
    if (added) activity.functions.push_back(std::move(function));
    return known->second = entry->second;
  };
  activity.stacks.resize(stacks_.size());
  for (const auto& [places, number] : stacks_) {
    Activity::Stack& stack = activity.stacks[number];
    for (const Place& place : places) {
      const std::uint32_t function = number_of(place);
      const bool unnamed = activity.functions[function].name.starts_with('[');
      if (unnamed && !stack.functions.empty() && stack.functions.back() == function) continue;
      stack.functions.push_back(function);
      if (is_step_boundary(activity.functions[function])) break;
    }
    std::vector<const NativeFunction*> functions;
    functions.reserve(stack.functions.size());
    for (const std::uint32_t id : stack.functions) functions.push_back(&activity.functions[id]);
    const Place& leaf = places.front();
    stack.spinning = is_spinning(functions) || (leaf.file != nullptr && leaf.file->code &&
                                                leaf.file->code->follows_pause(leaf.offset));
    std::ranges::reverse(stack.functions);
  }
  activity.no_symbols = why_no_code_files();
}

}  // namespace stepbench::collect
