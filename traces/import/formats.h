// The formats that people bring. Each turns its records into events.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "traces/import/event.h"
#include "traces/import/framer.h"
#include "traces/import/record.h"

namespace tsafe {

using Events = std::vector<Event>;

// Its functions run on many threads at once, and throw InputError.
struct Format {
  std::string name;
  std::optional<Order> order;       // If the format fixes it.
  std::vector<std::string> fields;  // The top-level ones that it reads. None for the whole record.
  std::function<void(const Record&, Events&)> from_record;
  std::function<void(std::string_view, Events&)> from_line;
  std::function<void()> finish = [] {};
  std::optional<std::size_t> loose;  // The field that becomes an input or output, and nothing else.
};

// Jepsen's calls and returns, or one record for each operation. Each of `map` is FIELD=/POINTER, or
// FIELD:OURS=THEIRS for the names of outcomes and operations.
Format event_format(bool whole_operations, const std::vector<std::string>& map, ValuePool& values);
// Whether, under this map, the record is a whole operation.
bool is_whole_operation(Value record, const std::vector<std::string>& map);

Format jepsen_log_format(ValuePool& values);
Format etcd_format(ValuePool& values);
Format dbcop_format(ValuePool& values);
Format plume_format(ValuePool& values);
Format chronos_format(ValuePool& values);

// For the formats' own use.

// Sets the type and outcome from a word such as "invoke" or "OK".
void set_type(Event& event, Value word);
// A field that must be there, and of this kind.
Value required(Value object, std::string_view name, std::optional<Value::Kind> kind = std::nullopt);

}  // namespace tsafe
