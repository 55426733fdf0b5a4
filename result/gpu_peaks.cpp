#include "stepbench/result/gpu_peaks.hpp"

#include <array>
#include <cctype>

namespace stepbench {
namespace {

// The first that matches wins. float16 is with float32 sums, as the frameworks use it.
// clang-format off
constexpr GpuPeaks gpus[] = {
    // model          fp64   fp32   tf32   fp16    bf16    fp8     int8    TB/s
    {"H100 PCIe",     51,    51,    378,   756,    756,    1513,   1513,   2.0,   "NVIDIA's H100 architecture whitepaper"},
    {"H100 NVL",      60,    60,    417.5, 835.5,  835.5,  1670.5, 1670.5, 3.9,   "NVIDIA's H100 datasheet"},
    {"H100",          67,    67,    494.5, 989.5,  989.5,  1979,   1979,   3.35,  "NVIDIA's H100 datasheet (SXM)"},
    {"H200 NVL",      60,    60,    417.5, 835.5,  835.5,  1670.5, 1670.5, 4.8,   "NVIDIA's H200 datasheet"},
    {"H200",          67,    67,    494.5, 989.5,  989.5,  1979,   1979,   4.8,   "NVIDIA's H200 datasheet (SXM)"},
    {"A100-SXM4-80GB", 19.5, 19.5,  156,   312,    312,    0,      624,    2.039, "NVIDIA's A100 datasheet"},
    {"A100 80GB",     19.5,  19.5,  156,   312,    312,    0,      624,    1.935, "NVIDIA's A100 datasheet"},
    {"A100",          19.5,  19.5,  156,   312,    312,    0,      624,    1.555, "NVIDIA's A100 datasheet (40 GB)"},
    {"A10",           0,     31.2,  62.5,  125,    125,    0,      250,    0.6,   "NVIDIA's A10 datasheet"},
    {"L40S",          0,     91.6,  183,   362,    362,    733,    733,    0.864, "NVIDIA's L40S datasheet"},
    {"L4",            0,     30.3,  60,    121,    121,    242.5,  242.5,  0.3,   "NVIDIA's L4 datasheet"},
    {"V100-PCIE",     7,     14,    0,     112,    0,      0,      0,      0.9,   "NVIDIA's V100 datasheet"},
    {"V100",          7.8,   15.7,  0,     125,    0,      0,      0,      0.9,   "NVIDIA's V100 datasheet (SXM2)"},
    {"T4",            0,     8.1,   0,     65,     0,      0,      130,    0.32,  "NVIDIA's T4 datasheet"},
    {"GeForce RTX 4090", 0,  82.6,  82.6,  165.2,  165.2,  330.3,  660.6,  1.008, "NVIDIA's Ada architecture whitepaper"},
    {"MI300X",        163.4, 163.4, 653.7, 1307.4, 1307.4, 2614.9, 2614.9, 5.3,   "AMD's MI300X data sheet"},
};
// clang-format on

}  // namespace

std::optional<double> GpuPeaks::flops_per_second(NumberType type) const {
  const std::array rates{0.0, float64, float32, tfloat32, float16, bfloat16, float8, int8};
  const double tflops = rates.at(static_cast<std::size_t>(type));
  return tflops > 0 ? std::optional{tflops * 1e12} : std::nullopt;
}

const GpuPeaks* peaks_of_gpu(std::string_view name) {
  const auto in_word = [&](std::size_t at) {
    return at < name.size() && std::isalnum(static_cast<unsigned char>(name[at])) != 0;
  };
  if (name.find("Laptop") != name.npos || name.find("MIG") != name.npos) return nullptr;
  for (const GpuPeaks& gpu : gpus) {
    const std::size_t at = name.find(gpu.model);
    if (at != name.npos && !in_word(at - 1) && !in_word(at + gpu.model.size())) return &gpu;
  }
  return nullptr;
}

}  // namespace stepbench
