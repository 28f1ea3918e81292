// The two fast paths for a key whose string grows by appends.
#pragma once

#include <memory>
#include <vector>

#include "checker/history/workloads/cell.h"

namespace tsafe::kv {

enum { Get, Put, Append, Cas, Delete };

inline Value normal(Value value) { return value.is_null() ? Value::word("") : value; }
inline bool is_text(Value value) { return value.is(Value::Kind::String); }

// Of anything but an append.
inline Access kv_access(const Operation& operation) {
  switch (operation.function) {
    case Get:
      return {.needs = operation.known() ? normal(operation.output) : Value()};
    case Cas:
      return compare_and_set(normal(operation.input[0]), normal(operation.input[1]), operation);
    default:
      return {.gives = normal(operation.function == Put ? operation.input : Value())};
  }
}

// If each string can be built from the written texts in only one way, it tells what each of its
// appends followed. The key is then a plain cell, whose value names the last task to write. Returns
// each task's access, or nothing if that is not so.
std::vector<Access> decode_appends(const Problem& problem);
inline constexpr Value kEmptyString = Value::null();

// For any strings, if no compare-and-set returns false.
std::unique_ptr<Object> prefix_object(const Problem& problem);

}  // namespace tsafe::kv
