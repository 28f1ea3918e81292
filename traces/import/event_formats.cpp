// Formats whose records are flat: Jepsen's events and text log, and one record for each operation.
#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <atomic>

#include "traces/import/formats.h"
#include "traces/input_error.h"

namespace tsafe {
namespace {

enum Field {
  Type,
  Process,
  F,
  Argument,
  Time,
  Index,
  Key,
  ReadTs,
  CommitTs,
  OrderField,
  Input,
  Output,
  Call,
  Return,
  kFields
};
const std::vector<std::string> kNames{"type",  "process", "f",       "value",     "time",
                                      "index", "key",     "read_ts", "commit_ts", "order",
                                      "input", "output",  "call",    "return"};

// Where each field lies in a record, and which of their words stand for ours.
struct Mapping {
  struct Rename {
    Field field;
    std::string theirs;
    std::string ours;
  };

  explicit Mapping(const std::vector<std::string>& map) {
    for (int field = 0; field < kFields; ++field) paths[field] = {kNames[field]};
    for (const std::string& entry : map) {
      const std::pair<std::string, std::string> sides =
          absl::StrSplit(entry, absl::MaxSplits('=', 1));
      const std::pair<std::string, std::string> left =
          absl::StrSplit(sides.first, absl::MaxSplits(':', 1));
      require_known("--map field", left.first, kNames);
      if (sides.second.empty()) throw InputError("--map takes FIELD=/POINTER or FIELD:OURS=THEIRS");
      const auto field =
          static_cast<Field>(std::find(kNames.begin(), kNames.end(), left.first) - kNames.begin());
      if (!left.second.empty()) {
        renames.push_back({field, sides.second, left.second});
        continue;
      }
      paths[field] = absl::StrSplit(sides.second.substr(sides.second[0] == '/' ? 1 : 0), '/');
      for (std::string& step : paths[field])
        step = absl::StrReplaceAll(step, {{"~1", "/"}, {"~0", "~"}});
    }
  }

  [[nodiscard]] Value follow(Value value, Field field, std::size_t from) const {
    for (const std::string& step : std::span(paths[field]).subspan(from)) {
      std::size_t index = 0;
      value = value.is(Value::Kind::List) && absl::SimpleAtoi(step, &index) ? value[index]
                                                                            : value.field(step);
    }
    return value;
  }

  std::array<std::vector<std::string>, kFields> paths;
  std::vector<Rename> renames;
};

bool is_nemesis(Value process) {
  return process == Value::word("nemesis") || process.text() == ":nemesis";
}

class EventReader {
 public:
  EventReader(bool whole, const std::vector<std::string>& map, ValuePool& values)
      : whole_(whole), mapped_(!map.empty()), mapping_(map), values_(values) {
    for (const Field field : {Type, Process, F, Key, ReadTs, CommitTs, OrderField}) want(field);
    for (const Field field :
         whole ? std::vector{Input, Output, Call, Return} : std::vector{Argument, Time, Index})
      want(field);
  }

  [[nodiscard]] const std::vector<std::string>& fields() const { return fields_; }

  [[nodiscard]] std::optional<std::size_t> loose_field() const {
    return mapped_ || whole_ ? std::nullopt : std::optional(slots_[Argument]);
  }

  void operator()(const Record& record, Events& events) const {
    const auto get = [&](Field field) {
      return mapped_ ? mapped(record, field) : record[slots_[field]];
    };
    Event& event = events.emplace_back();
    event.process = get(Process);
    event.function = get(F);
    event.key = get(Key);
    const auto exact = [&](Field field) {
      const Value value = get(field);
      return record.has_fractions ? record.unrounded(value, mapping_.paths[field].back(), values_)
                                  : value;
    };
    const auto time = [&](Field field) {
      return time_from(exact(field), values_, event.time_kind);
    };
    event.timestamps = {exact(ReadTs), exact(CommitTs)};
    const Value type = get(Type);
    if (type.absent() && event.function.absent() && !get(OrderField).absent()) {
      if (get(OrderField) != Value::word("session"))
        throw InputError("the only order that a file can declare is \"session\"");
      event.type = Event::Type::SessionOrder;
      return;
    }
    if (whole_) {
      event.value = get(Input);
      event.output = get(Output);
      event.time = time(Call);
      event.return_time = time(Return);
      if (event.time.absent()) throw InputError("this operation has no 'call' time");
      if (!type.is_null()) set_type(event, type);
      if (event.return_time.absent() && event.outcome == Outcome::Ok) {
        if (!type.is_null() && event.type == Event::Type::Return)
          throw InputError("this operation is ok, but has no 'return' time");
        event.outcome = Outcome::Info;
      }
      event.type = Event::Type::Whole;
    } else {
      event.value = get(Argument);
      event.time = time(Time);
      event.index = get(Index);
      if (!is_nemesis(event.process)) set_type(event, type);
    }
    if (is_nemesis(event.process)) event.type = Event::Type::Fault;
  }

  // A misspelt pointer would turn every value into null.
  void require_mapped_fields() const {
    for (int field = 0; field < kFields; ++field) {
      if (mapping_.paths[field] == std::vector{kNames[field]} || (*found_)[field]) continue;
      throw InputError(fmt::format("--map {}=/{} finds nothing that this format uses",
                                   kNames[field], fmt::join(mapping_.paths[field], "/")));
    }
  }

 private:
  void want(Field field) {
    const std::string& name = mapping_.paths[field].front();
    slots_[field] = std::find(fields_.begin(), fields_.end(), name) - fields_.begin();
    if (slots_[field] == fields_.size()) fields_.push_back(name);
  }

  [[nodiscard]] Value mapped(const Record& record, Field field) const {
    const Value value = mapping_.follow(record[slots_[field]], field, 1);
    if (!value.absent() && !(*found_)[field]) (*found_)[field] = true;
    for (const auto& [renamed, theirs, ours] : mapping_.renames) {
      if (renamed != field) continue;
      if (value.is(Value::Kind::String) ? value.text() == theirs : value.json() == theirs)
        return values_.string(ours);
    }
    return value;
  }

  bool whole_;
  bool mapped_;
  Mapping mapping_;
  ValuePool& values_;
  std::vector<std::string> fields_;
  std::array<std::size_t, kFields> slots_{};
  std::shared_ptr<std::array<std::atomic<bool>, kFields>> found_ =
      std::make_shared<std::array<std::atomic<bool>, kFields>>();
};

}  // namespace

void set_type(Event& event, Value word) {
  const auto match = [&](Value candidate) {
    event.type = candidate == Value::word("invoke") ? Event::Type::Invoke : Event::Type::Return;
    if (candidate == Value::word("fail")) event.outcome = Outcome::Fail;
    if (candidate == Value::word("info")) event.outcome = Outcome::Info;
    return event.type == Event::Type::Invoke || event.outcome != Outcome::Ok ||
           candidate == Value::word("ok");
  };
  if (match(word)) return;
  const std::string lower =
      absl::AsciiStrToLower(std::string(word.text().substr(word.text().starts_with(':') ? 1 : 0)));
  if (lower.size() <= Value::kLongestWord && match(Value::word(lower))) return;
  if (word.absent())
    throw InputError("this record has no 'type'; if it has another name, use --map type=/POINTER");
  throw InputError(
      fmt::format("unknown type {}; expected invoke, ok, fail or info, or use --map type:ok=THEIRS",
                  word.brief()));
}

bool is_whole_operation(Value record, const std::vector<std::string>& map) {
  return !Mapping(map).follow(record, Call, 0).absent();
}

Format event_format(bool whole_operations, const std::vector<std::string>& map, ValuePool& values) {
  const EventReader reader(whole_operations, map, values);
  return {whole_operations ? "operations" : "jepsen",
          whole_operations ? std::optional(Order::Time) : std::nullopt,
          reader.fields(),
          reader,
          {},
          [reader] { reader.require_mapped_fields(); },
          reader.loose_field()};
}

// "INFO jepsen.util - 3 :info :cas :timed-out", perhaps with an error after the value.
Format jepsen_log_format(ValuePool& values) {
  return {.name = "jepsen-log",
          .order = Order::File,
          .from_line = [&values](std::string_view line, Events& events) {
            const std::size_t logger = line.find("jepsen.util");
            const std::size_t dash =
                logger == std::string_view::npos ? logger : line.find_first_of("-:", logger);
            const std::vector<Value> words =
                parse_edn(dash == std::string_view::npos ? line : line.substr(dash + 1), values);
            if (words.size() < 4)
              throw InputError("expected a line like 'INFO jepsen.util - 3 :ok :read 1'");
            for (const char* type : {"invoke", "ok", "fail", "info"}) {
              if (std::find(words.begin() + std::min<std::ptrdiff_t>(5, std::ssize(words)),
                            words.end(), Value::word(type)) != words.end())
                throw InputError("this line holds more than one event");
            }
            Event& event = events.emplace_back(
                Event{.process = words[0], .function = words[2], .value = words[3]});
            set_type(event, words[1]);
            if (is_nemesis(event.process)) event.type = Event::Type::Fault;
          }};
}

}  // namespace tsafe
