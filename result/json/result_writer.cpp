#include <variant>

#include "stepbench/result/json/messages.hpp"
#include "stepbench/result/json/result_json.hpp"
#include "stepbench/support/json_writer.hpp"
#include "stepbench/support/text_stream.hpp"

namespace stepbench {
namespace {

class ValueWriter {
 public:
  explicit ValueWriter(std::ostream& out) : json_{out} {}

  void write(bool value) { json_.boolean(value); }
  void write(double value) { json_.number(value); }
  void write(const std::string& value) { json_.string(value); }
  void write(Category value) { json_.string(name_of(value)); }
  void write(const stats::Interval& value) {
    json_.begin_array(true).number(value.low).number(value.high).end();
  }
  void write(const Value& value) {
    std::visit([this](const auto& held) { write(held); }, value);
  }

  template <class T>
  void write(const std::optional<T>& value) {
    if (value) return write(*value);
    json_.null();
  }

  template <class T>
  void write(const std::vector<T>& values) {
    json_.begin_array(std::is_arithmetic_v<T>);
    for (const T& value : values) write(value);
    json_.end();
  }

  template <class T>
  void write(const std::map<std::string, T>& values) {
    json_.begin_object();
    for (const auto& [key, value] : values) member(key, value);
    json_.end();
  }

  template <class T>
  void write(const PerRow<T>& values) {
    json_.begin_object();
    for (const Category row : ledger_rows) member(name_of(row), values[row]);
    json_.end();
  }

  template <class T>
  void write(const T& value) {
    if constexpr (std::is_integral_v<T>) {
      json_.integer(static_cast<std::int64_t>(value));
    } else {
      json_.begin_object();
      if constexpr (std::is_same_v<T, Result>) member("format", result_format);
      for_each_field<T>([&](const char* key, auto field, auto) {
        if (is_void_figure(value, field)) {
          json_.key(key).null();
        } else {
          this->member(key, value.*field);
        }
      });
      json_.end();
    }
  }

 private:
  template <class T>
  void member(std::string_view key, const T& value) {
    json_.key(key);
    write(value);
  }

  JsonWriter json_;
};

template <class T>
std::string text_of_json(const T& value) {
  return text_written_by([&](std::ostream& out) { ValueWriter{out}.write(value); });
}

}  // namespace

void write_json(const Result& result, std::ostream& out) { ValueWriter{out}.write(result); }

std::string to_json(const Result& result) { return text_of_json(result); }
template <class Message>
std::string message_json(const Message& message) {
  return text_of_json(message);
}
template std::string message_json(const Round&);
template std::string message_json(const RoundTask&);
template std::string message_json(const Probe&);
template std::string message_json(const Pace&);

}  // namespace stepbench
