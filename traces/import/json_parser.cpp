#include <fmt/format.h>
#include <simdjson.h>

#include "traces/import/framer.h"
#include "traces/import/record.h"
#include "traces/input_error.h"

namespace tsafe {
namespace {

static_assert(Source::kPadding >= simdjson::SIMDJSON_PADDING);

class JsonParser : public RecordParser {
 public:
  explicit JsonParser(ValuePool& values) : values_(values), loose_(values) {
    if (parser_.allocate(1024, Framer::kDeepestNesting + 1) != simdjson::SUCCESS)
      throw std::bad_alloc();
  }

  void parse(std::string_view text, Record& record) override {
    const simdjson::dom::element root = root_of(text, false);
    if (record.wants_whole()) return record.set_whole(value_of(root));
    if (!root.is_object()) throw InputError("a record must be an object");
    record.clear();
    has_fractions_ = false;
    for (const auto [name, element] : simdjson::dom::object(root)) {
      Value* const slot = record.slot(name);
      if (slot == nullptr) continue;
      *slot = record.may_be_loose(slot) && is_transaction(element) ? collection_of(element, 2)
                                                                   : value_of(element);
    }
    record.has_fractions = has_fractions_;
  }

  simdjson::dom::element root_of(std::string_view text, bool needs_padding) {
    simdjson::dom::element root;
    const simdjson::error_code error =
        parser_.parse(text.data(), text.size(), needs_padding).get(root);
    if (error == simdjson::SUCCESS) return root;
    if (error == simdjson::MEMALLOC) throw std::bad_alloc();
    if (error == simdjson::DEPTH_ERROR) {
      throw InputError(
          fmt::format("it nests deeper than the limit of {}", Framer::kDeepestNesting));
    }
    if (error == simdjson::NUMBER_ERROR)
      throw InputError("a number is malformed, or has more than 64 bits");
    throw InputError(fmt::format("invalid JSON: {}", simdjson::error_message(error)));
  }

  Value value_of(simdjson::dom::element element) {
    using enum simdjson::dom::element_type;
    switch (element.type()) {
      case STRING:
        return values_.string(element.get_string().value_unsafe());
      case INT64:
        return values_.number(element.get_int64().value_unsafe());
      case UINT64:
        return values_.number(element.get_uint64().value_unsafe());
      case DOUBLE:
        has_fractions_ = true;
        return values_.number(element.get_double().value_unsafe());
      case BOOL:
        return Value::boolean(element.get_bool().value_unsafe());
      case NULL_VALUE:
        return Value::null();
      default:
        return collection_of(element, 0);
    }
  }

 private:
  static bool is_transaction(simdjson::dom::element element) {
    return element.is_array() && element.at(0).at(0).is_string();
  }

  // Lists are loose down to this depth.
  Value collection_of(simdjson::dom::element element, int loose) {
    const std::size_t start = stack_.size();
    if (element.is_array()) {
      for (const auto item : simdjson::dom::array(element))
        stack_.push_back(loose > 1 && item.is_array() ? collection_of(item, loose - 1)
                                                      : value_of(item));
    } else {
      for (const auto [name, item] : simdjson::dom::object(element)) {
        stack_.push_back(values_.string(name));
        stack_.push_back(value_of(item));
      }
    }
    const auto items = std::span(stack_).subspan(start);
    const Value value = !element.is_array() ? values_.map(items)
                        : loose > 0         ? loose_.list(items)
                                            : values_.list(items);
    stack_.resize(start);
    return value;
  }

  ValuePool& values_;
  LooseLists loose_;
  simdjson::dom::parser parser_;
  std::vector<Value> stack_;
  bool has_fractions_ = false;
};

}  // namespace

std::unique_ptr<RecordParser> json_parser(ValuePool& values) {
  return std::make_unique<JsonParser>(values);
}

void for_each_object(const std::string& path, const ReadWatcher& watch, ValuePool& values,
                     const std::function<void(Value, std::uint32_t)>& visit) {
  JsonParser parser(values);
  try {
    Framer framer(path, Syntax::Json, 0, watch);
    for (Frames frames; framer.next(frames);) {
      watch(frames.text.size() * kBytesPerByte);
      for (const Frame frame : frames.frames) {
        try {
          const simdjson::dom::element root = parser.root_of(frames[frame], false);
          if (!root.is_object()) throw InputError("a record must be an object");
          visit(parser.value_of(root), frame.line);
        } catch (const InputError& error) {
          throw LineError{frame.line, error.what()};
        }
      }
    }
  } catch (const LineError& error) {
    throw InputError(fmt::format("{}:{}: {}", path, error.line, error.message));
  }
}

Value parse_json(std::string_view text, ValuePool& values) {
  JsonParser parser(values);
  return parser.value_of(parser.root_of(text, true));
}

}  // namespace tsafe
