#include "stepbench/tracers/collect/function_names.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <initializer_list>
#include <memory>

namespace stepbench::collect {
namespace {

constexpr std::size_t readable_length = 100;

void replace_each(std::string& text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
}

// The length of the "operator<<" or "operator()" that `text` starts with, or 0.
std::size_t operator_length(std::string_view text) {
  constexpr std::string_view word = "operator";
  if (!text.starts_with(word)) return 0;
  text.remove_prefix(word.size());
  if (text.starts_with("()")) return word.size() + 2;
  if (text.starts_with(' ')) return word.size() + 1;
  return word.size() + std::min(text.find_first_not_of("<>=-"), text.size());
}

std::string shortened(std::string_view name, int kept_depth) {
  std::string text;
  int angles = 0;
  int parentheses = 0;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const char letter = name[i];
    const bool shown = parentheses == 0 && angles <= kept_depth;
    if (const std::size_t length = operator_length(name.substr(i))) {
      if (shown) text += name.substr(i, length);
      i += length - 1;
    } else if (letter == '(' || letter == ')') {
      parentheses += letter == '(' ? 1 : -1;
    } else if (parentheses > 0) {
      continue;
    } else if (letter == '<') {
      if (shown) text += angles == kept_depth ? "<…" : "<";
      ++angles;
    } else if (letter == '>') {
      if (--angles <= kept_depth) text += '>';
    } else if (letter == ' ' && angles == 0 && !name.substr(i).starts_with(" <")) {
      text.clear();  // it was the return type
    } else if (shown) {
      text += letter;
    }
  }
  return text;
}

bool mentions(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](auto word) { return text.find(word) != text.npos; });
}

}  // namespace

std::string readable_name(const std::string& symbol) {
  // Without a version, "@GLIBC_2.2", or the mark of a compiler's copy, ".isra.0".
  std::string plain = symbol.substr(0, symbol.find_first_of("@.", 1));
  const std::unique_ptr<char, void (*)(void*)> demangled{
      plain.starts_with("_Z") ? abi::__cxa_demangle(plain.c_str(), nullptr, nullptr, nullptr)
                              : nullptr,
      std::free};
  if (!demangled) return plain;
  std::string name = demangled.get();
  replace_each(name, "(anonymous namespace)::", "");
  for (const char* qualifier : {") const", ") &&", ") &"}) replace_each(name, qualifier, ")");
  for (int depth = 3;; --depth) {
    std::string text = shortened(name, depth);
    if (text.size() <= readable_length || depth == 0) return text.empty() ? name : text;
  }
}

bool is_spinning(std::span<const Frame> functions) {
  for (const Frame& function : functions) {
    if (mentions(function.name, {"sched_yield", "pthread_spin_lock", "SpinLock::S", "SpinPause",
                                 "SpinDelay", "blas_thread_server", "::WorkerLoop", "::Steal",
                                 "::WaitForWork", "::NonEmptyQueueIndex"})) {
      // A pool's loop also runs the work, through libc now and then, and sleeps in the kernel.
      return &function == functions.data() || function.name.ends_with("sched_yield");
    }
    if (mentions(function.file, {"libgomp", "libomp", "libiomp", "libtbb.so"})) return true;
    if (!mentions(function.file, {"libc.so", "[kernel]", "[vdso]"})) return false;
  }
  return false;
}

bool is_step_boundary(const Frame& function) {
  return function.name == "stepbench::StepTimer::time" ||
         function.name == "_PyEval_EvalFrameDefault";
}

}  // namespace stepbench::collect
