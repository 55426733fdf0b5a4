#include "outputs.hpp"

#include <nanobind/ndarray.h>

namespace stepbench::python {

std::vector<OutputPart> output_parts(nb::handle value) {
  constexpr std::size_t most_values = 400'000;
  constexpr std::size_t most_parts = 10'000;
  std::vector<OutputPart> parts;
  std::size_t values = 0;
  for (const nb::handle leaf :
       nb::module_::import_("stepbench._outputs").attr("leaves_of")(value)) {
    using Numbers = nb::ndarray<const double, nb::ndim<1>, nb::device::cpu>;
    const nb::object flat = leaf.attr("numbers");
    const bool empty = nb::len(flat) == 0;
    const Numbers numbers = empty ? Numbers{} : nb::cast<Numbers>(flat);
    const int bits = nb::cast<int>(leaf.attr("precision_bits"));
    OutputPart& part = parts.emplace_back(output_part(
        empty ? 0 : numbers.size(), [&](std::size_t i) { return numbers(i); },
        bits == 0 ? 0 : tolerance_for(bits)));
    part.name = nb::cast<std::string>(leaf.attr("name"));
    part.shape = nb::cast<std::string>(leaf.attr("shape"));
    values += part.values.size();
    if (values > most_values || parts.size() == most_parts) break;
  }
  return parts;
}

}  // namespace stepbench::python
