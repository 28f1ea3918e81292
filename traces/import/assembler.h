// Pairs calls with their returns.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <vector>

#include "traces/import/event.h"

namespace tsafe {

// Throws InputError.
class Assembler {
 public:
  explicit Assembler(History& history) : history_(history) {}

  void add(const Event& event);
  // `order` is the format's, if it fixes one.
  void finish(std::optional<Order> order);

 private:
  static constexpr std::uint32_t kIdle = ~0U;

  Operation& begin(const Event& event);
  void complete(std::uint32_t number, const Event& event, Value output, Value time);
  void add_call(const Event& event);
  void add_return(const Event& event);
  void add_fragment(const Event& event);
  std::uint32_t process_of(const Event& event);
  std::uint16_t function_of(const Event& event);
  Moment moment(std::uint32_t line, Value time);
  void note_timestamps(std::uint32_t number, Timestamps returned);
  void note_index(const Event& event);
  void note_time(std::uint32_t line, Value time);
  void note_time_kind(const Event& event);
  void order_whole_operations();

  History& history_;
  absl::flat_hash_map<Value, std::uint32_t> processes_;
  absl::flat_hash_map<Value, std::uint16_t> functions_;
  std::vector<std::uint32_t> open_;  // By process, the operation that it has called.
  std::vector<Timestamps> called_with_;
  absl::flat_hash_map<std::pair<Value, Value>, std::uint32_t> transactions_;  // By process and id.
  absl::flat_hash_map<std::uint32_t, std::vector<Value>> fragments_;

  std::uint32_t events_ = 0;
  std::uint32_t last_line_ = 0;
  std::uint32_t uncalled_line_ = 0;  // Of the first return without a call.
  std::uint32_t untimed_line_ = 0;   // Of the first event that needs a time and has none.
  std::optional<std::int64_t> session_;
  std::optional<std::int64_t> last_index_;
  TimeKind time_kind_ = TimeKind::None;
  std::uint32_t first_timed_line_ = 0;
  bool has_calls_ = false;
  bool indexed_ = true;
  bool has_times_ = false;
  bool declares_sessions_ = false;
};

}  // namespace tsafe
