// A noisy neighbour: two threads that stream through memory in random bursts, until stdin closes.
#include <unistd.h>

#include <atomic>
#include <cstring>
#include <random>
#include <stepbench/support/clock.hpp>
#include <thread>
#include <vector>

int main() {
  std::atomic<bool> done{false};
  const auto stream = [&](unsigned seed) {
    constexpr std::size_t block = 1 << 20;
    std::vector<char> memory(128 * block, 1);
    std::mt19937 random{seed};
    std::uniform_int_distribution<stepbench::Ns> length_ns{5'000'000, 100'000'000};
    for (std::size_t at = 0; !done;) {
      for (const auto until = stepbench::now_ns() + length_ns(random); stepbench::now_ns() < until;
           ++at) {
        std::memcpy(&memory[at % 64 * block], &memory[(64 + at % 64) * block], block);
      }
      std::this_thread::sleep_for(std::chrono::nanoseconds{length_ns(random)});
    }
  };
  const std::jthread first{stream, 1};
  const std::jthread second{stream, 2};
  for (char byte = 0; read(STDIN_FILENO, &byte, 1) > 0;) {
  }
  done = true;
}
