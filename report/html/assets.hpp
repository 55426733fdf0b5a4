#pragma once

#include <span>
#include <string_view>

// The files of report/html/page/, which cmake/embed_page.cmake turns into source.
namespace stepbench::html {

std::span<const std::string_view> style_files();
/// Without their imports and exports, to be joined into one module. main.js comes last.
std::span<const std::string_view> script_files();

}  // namespace stepbench::html
