#include "stepbench/result/items.hpp"

namespace stepbench {

Items items_of(const ItemCount& counted, const Items& declared) {
  if (counted.unit == nullptr || counted.calls == 0) return declared;
  const bool counts_calls = declared.unit == "steps" || declared.unit == "queries";
  return {counted.total / static_cast<double>(counted.calls), *counted.unit != '\0' ? counted.unit
                                                              : counts_calls ? "items"
                                                                             : declared.unit};
}

}  // namespace stepbench
