#include "stepbench/tracers/cupti/cupti_api.hpp"
#include "tests/testing/catch.hpp"
#include "tests/testing/files.hpp"

using namespace stepbench;

TEST_CASE(
    "CUPTI is found in the toolkit, its extras, pip's and conda's folders, and the library path") {
  const auto [variable, folder] = GENERATE(table<std::string, std::string>(
      {{"", "usr/local/cuda/lib64"},
       {"", "usr/local/cuda-12.4/extras/CUPTI/lib64"},
       {"CUDA_HOME", "my place/extras/CUPTI/lib64"},
       {"VIRTUAL_ENV", "my place/lib/python3.11/site-packages/nvidia/cuda_cupti/lib"},
       {"VIRTUAL_ENV", "my place/lib/python3.12/site-packages/nvidia/cu13/lib"},
       {"HOME", "my place/.local/lib/python3.10/site-packages/nvidia/cuda_cupti/lib"},
       {"CONDA_PREFIX", "my place/lib"},
       {"LD_LIBRARY_PATH", "my place"}}));
  const testing::TempFolder root;
  const auto file = root.write(folder + "/libcupti.so.12", "");
  root.write(folder + "/libcupti.so.2024.1.1", "");
  const cuda::SearchContext context{
      {{variable, ":/nowhere:" + (root.path() / "my place/").string()}}, root.path()};
  CHECK(cuda::find_cupti(context, 13000) == canonical(file));
}

TEST_CASE("the CUPTI that is chosen matches the loaded runtime, and is no newer than the driver") {
  const testing::TempFolder root;
  root.write("usr/local/cuda/lib64/libcupti.so.13", "");
  cuda::SearchContext context{.root = root.path()};
  CHECK_THROWS_WITH(cuda::find_cupti(context, 12040),
                    MENTIONS("is for CUDA 13, and the driver for 12.4") && MENTIONS("cupti-cu12"));
  root.write("opt/cuda/lib64/libcupti.so.12", "");
  CHECK(cuda::find_cupti(context, 12040).filename() == "libcupti.so.12");
  CHECK(cuda::find_cupti(context, 13000).filename() == "libcupti.so.13");
  context.loaded_runtime = root.write("elsewhere/libcudart.so.12", "");
  CHECK(cuda::find_cupti(context, 13000).filename() == "libcupti.so.12");
  CHECK_THROWS_WITH(cuda::find_cupti(context, 11080), MENTIONS("Upgrade the NVIDIA driver"));
}

TEST_CASE("a file that is no library is refused by name") {
  const testing::TempFolder folder;
  CHECK_THROWS_WITH(cuda::CuptiApi{folder.write("libcupti.so.12", "text")},
                    MENTIONS("libcupti.so.12"));
}
