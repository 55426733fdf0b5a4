#include "stepbench/tracers/collect/address_spaces.hpp"

#include <algorithm>
#include <sstream>

#include "stepbench/support/text.hpp"

namespace stepbench::collect {

void AddressSpaces::map(std::int32_t process, Mapping mapping) {
  spaces_[process].mappings.push_back(std::move(mapping));
}

void AddressSpaces::map_all(std::int32_t process, const std::string& maps) {
  for (const std::string& line : split(maps, '\n')) {
    std::istringstream fields{line};
    Mapping mapping;
    char dash = 0;
    std::string permissions;
    std::string unused;
    fields >> std::hex >> mapping.begin >> dash >> mapping.end >> permissions >> mapping.offset >>
        unused >> unused >> std::ws;
    std::getline(fields, mapping.path);
    if (permissions.find('x') != std::string::npos) map(process, std::move(mapping));
  }
}

void AddressSpaces::fork(std::int32_t parent, std::int32_t child, Ns time) {
  Space& space = spaces_[child];
  space.parent = parent;
  space.forked_ns = time;
}

void AddressSpaces::exec(std::int32_t process, Ns time) {
  spaces_[process].execs_ns.push_back(time);
}

const AddressSpaces::Mapping* AddressSpaces::find(std::int32_t process, std::uint64_t address,
                                                  Ns time) const {
  for (auto entry = spaces_.find(process); entry != spaces_.end();) {
    const Space& space = entry->second;
    Ns exec_ns = 0;
    for (const Ns at : space.execs_ns) exec_ns = at <= time ? std::max(exec_ns, at) : exec_ns;
    const Mapping* latest = nullptr;
    for (const Mapping& mapping : space.mappings) {
      if (address < mapping.begin || address >= mapping.end) continue;
      if (mapping.since_ns < exec_ns || mapping.since_ns > time) continue;
      if (latest == nullptr || mapping.since_ns >= latest->since_ns) latest = &mapping;
    }
    if (latest != nullptr || exec_ns != 0 || space.forked_ns >= time) return latest;
    time = space.forked_ns;
    entry = spaces_.find(space.parent);
  }
  return nullptr;
}

}  // namespace stepbench::collect
