#include "stepbench/tracers/cupti/launch_listener.hpp"

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>
#include <mutex>

#include "stepbench/tracers/cupti/cupti_api.hpp"
#include "stepbench/tracers/cupti/decoder.hpp"
#include "stepbench/tracers/cupti/driver_api.hpp"
#include "stepbench/tracers/cupti/obstacle.hpp"
#include "stepbench/tracers/cupti/stream_calls.hpp"

namespace stepbench::cuda {
namespace {

struct Watched {
  abi::StreamCall call;
  bool per_thread;  // a null stream means the thread's own
};

// A callback may still run on another thread when the listener ends, so this is never destroyed.
struct Heard {
  std::mutex mutex;
  std::map<std::pair<std::uint32_t, std::uint32_t>, Watched> watched;  // by domain and number
  std::map<pid_t, Launches> by_thread;
};

Heard& heard() {
  static Heard& state = *new Heard;
  return state;
}

void* pointer_at(const void* arguments, std::size_t offset) {
  void* pointer = nullptr;
  if (arguments != nullptr)
    std::memcpy(static_cast<void*>(&pointer), static_cast<const char*>(arguments) + offset, 8);
  return pointer;
}

void hear_call(void* /*user*/, std::uint32_t domain, std::uint32_t id, const void* data) {
  thread_local const pid_t thread = gettid();
  const auto& call = *static_cast<const abi::CallbackData*>(data);
  if (call.site != abi::on_entry) return;
  const std::scoped_lock lock{heard().mutex};
  const auto found = heard().watched.find({domain, id});
  if (found == heard().watched.end()) return;
  const auto& [where, per_thread] = found->second;
  void* handle =
      pointer_at(where.in_config ? pointer_at(call.arguments, 0) : call.arguments, where.offset);
  if (where.name.ends_with("Destroy")) {
    for (auto& [other, launches] : heard().by_thread) {
      launches.incomplete |= std::erase_if(launches.streams, [&](StreamId stream) {
                               return stream.handle == handle;
                             }) > 0;
    }
    return;
  }
  Launches& own = heard().by_thread[thread];
  own.incomplete |= call.arguments == nullptr || call.context == nullptr;
  if (handle == nullptr)
    handle = std::bit_cast<void*>(per_thread ? per_thread_stream : legacy_stream);
  add_once({call.context, handle}, own.streams);
}

}  // namespace

std::shared_ptr<LaunchListener> LaunchListener::get(const std::filesystem::path& cupti) {
  static std::mutex mutex;
  static std::weak_ptr<LaunchListener> running;
  const std::scoped_lock lock{mutex};
  std::shared_ptr<LaunchListener> listener = running.lock();
  try {
    if (!listener) running = listener = std::make_shared<LaunchListener>(load_cupti(cupti));
  } catch (const Unavailable&) {
    return nullptr;
  }
  return listener;
}

// CUDA 13's __cudaLaunchKernel has no struct of arguments in the headers, so it is heard in the
// driver only.
LaunchListener::LaunchListener(const CuptiApi& api) : unsubscribe_{api.unsubscribe} {
  decltype(Heard::watched) watched;
  for (const std::uint32_t domain : {abi::driver_domain, abi::runtime_domain}) {
    for (const auto& [id, name] : api.functions_of(domain)) {
      const auto* call =
          std::ranges::find(abi::stream_calls, plain_function(name), &abi::StreamCall::name);
      if (call != std::end(abi::stream_calls) && !name.starts_with("__"))
        watched.insert({{domain, id}, {*call, name.find("_ptsz") != std::string_view::npos}});
    }
  }
  api.check(api.subscribe(&subscriber_, hear_call, nullptr), "cuptiSubscribe");
  {
    const std::scoped_lock lock{heard().mutex};
    heard().watched = watched;
    heard().by_thread.clear();
  }
  for (const auto& [key, call] : watched)
    api.enable_callback(1, subscriber_, key.first, key.second);
}

LaunchListener::~LaunchListener() { unsubscribe_(subscriber_); }

Launches LaunchListener::take(const std::function<bool(pid_t)>& wanted) {
  const pid_t caller = gettid();
  Launches all;
  const std::scoped_lock lock{heard().mutex};
  for (auto& [thread, own] : heard().by_thread) {
    if (!wanted(thread) || (own.streams.empty() && !own.incomplete)) continue;
    all.threads.push_back(thread);
    all.incomplete |= std::exchange(own.incomplete, false);
    for (const StreamId stream : own.streams) {
      const bool out_of_reach =
          thread != caller && std::bit_cast<std::uintptr_t>(stream.handle) == per_thread_stream;
      all.incomplete |= out_of_reach;
      add_once(stream, all.streams);
    }
    own.streams.clear();
  }
  return all;
}

}  // namespace stepbench::cuda
