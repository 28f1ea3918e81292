#include "traces/value.h"

#include <absl/container/flat_hash_set.h>
#include <absl/container/inlined_vector.h>
#include <fmt/format.h>
#include <tbb/spin_mutex.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstring>

#include "traces/input_error.h"

namespace tsafe {
namespace {

constexpr int kShardBits = 6;
constexpr std::size_t kBriefLength = 60;

void append_quoted(std::string& out, std::string_view text) {
  out += '"';
  for (const char c : text) {
    if (c == '"' || c == '\\') out += '\\';
    if (static_cast<unsigned char>(c) < ' ' || c == '\x7f') {
      out += fmt::format("\\u{:04x}", static_cast<int>(c));
    } else {
      out += c;
    }
  }
  out += '"';
}

}  // namespace

std::string json_quoted(std::string_view text) {
  std::string out;
  append_quoted(out, text);
  return out;
}

long double Value::parsed_number() const {
  return std::strtold(std::string(node().bytes()).c_str(), nullptr);
}

Value Value::field(std::string_view name) const {
  if (!is(Kind::Map)) return {};
  const std::span<const Value> entries = items();
  for (std::size_t i = 0; i < entries.size(); i += 2) {
    if (entries[i].text() == name) return entries[i + 1];
  }
  return {};
}

void Value::append_json(std::string& out) const {
  if (is(Kind::String)) return append_quoted(out, text());
  if (is(Kind::Integer)) {
    out += fmt::format_int(as_integer()).c_str();
  } else if (is(Kind::Number)) {
    out += node().bytes();
  } else if (kind() < Kind::List) {
    out += is_null() ? "null" : bits_ == kTrue ? "true" : "false";
  } else {
    const bool map = is(Kind::Map);
    out += map ? '{' : '[';
    for (std::size_t i = 0; i < items().size(); ++i) {
      if (i > 0) out += map && i % 2 == 1 ? ':' : ',';
      items()[i].append_json(out);
    }
    out += map ? '}' : ']';
  }
}

std::string Value::json() const {
  std::string out;
  append_json(out);
  return out;
}

// Both ends are kept, since lists and strings that grow differ at the end.
std::string Value::brief() const {
  std::string text = json();
  if (text.size() <= kBriefLength) return text;
  const auto boundary = [&](std::size_t at) {
    while ((text[at] & 0xC0) == 0x80) --at;
    return at;
  };
  const std::size_t head = boundary(kBriefLength / 3);
  return text.replace(head, boundary(text.size() - kBriefLength / 2) - head, " ... ");
}

struct alignas(64) ValuePool::Shard {
  struct Entry {
    std::size_t hash;
    const Value::Node* node;
  };
  struct Probe {
    std::size_t hash;
    Value::Kind kind;
    std::string_view bytes;

    bool matches(const Value::Node* node) const {
      return node->kind == kind && node->bytes() == bytes;
    }
  };
  struct Traits {
    using is_transparent = void;
    std::size_t operator()(const auto& item) const { return item.hash; }
    bool operator()(const Entry& a, const Entry& b) const { return a.node == b.node; }
    bool operator()(const Entry& a, const Probe& b) const {
      return a.hash == b.hash && b.matches(a.node);
    }
  };

  // Histories repeat a few values very often, and threads must not fight over their locks.
  std::array<std::atomic<const Value::Node*>, 16> early{};
  alignas(64) tbb::spin_mutex mutex;
  absl::flat_hash_set<Entry, Traits, Traits> entries;
  std::pmr::monotonic_buffer_resource memory;
};

ValuePool::ValuePool() : shards_(1 << kShardBits) {}
ValuePool::~ValuePool() = default;

Value ValuePool::intern(Value::Kind kind, std::string_view bytes) {
  const Shard::Probe probe{XXH3_64bits(bytes.data(), bytes.size()), kind, bytes};
  Shard& shard = shards_[probe.hash >> (64 - kShardBits)];
  auto& early = shard.early[(probe.hash >> 40) % shard.early.size()];
  const Value::Node* node = early.load(std::memory_order_acquire);
  if (node != nullptr && probe.matches(node)) return Value(std::bit_cast<std::uint64_t>(node));

  const tbb::spin_mutex::scoped_lock lock(shard.mutex);
  const auto entry = shard.entries.lazy_emplace(probe, [&](const auto& construct) {
    auto* const added = static_cast<Value::Node*>(
        shard.memory.allocate(sizeof(Value::Node) + bytes.size(), alignof(Value::Node)));
    *added = {kind, false, static_cast<std::uint32_t>(bytes.size())};
    std::copy(bytes.begin(), bytes.end(), reinterpret_cast<char*>(added + 1));
    construct(Shard::Entry{probe.hash, added});
  });
  if (node == nullptr) early.store(entry->node, std::memory_order_release);
  return Value(std::bit_cast<std::uint64_t>(entry->node));
}

Value ValuePool::number(std::int64_t number) {
  return Value::fits(number) ? Value::integer(number)
                             : intern(Value::Kind::Number, fmt::to_string(number));
}

Value ValuePool::number(std::uint64_t number) {
  if (number >> 63 == 0) return this->number(static_cast<std::int64_t>(number));
  return intern(Value::Kind::Number, fmt::to_string(number));
}

Value ValuePool::number(double number) {
  if (number == std::trunc(number) && std::abs(number) < 0x1p63)
    return this->number(static_cast<std::int64_t>(number));
  return intern(Value::Kind::Number, fmt::to_string(number));
}

Value ValuePool::list(std::span<const Value> items) {
  return intern(Value::Kind::List,
                {reinterpret_cast<const char*>(items.data()), items.size_bytes()});
}

Value ValuePool::interned(Value value) {
  if (!value.is(Value::Kind::List) || !value.node().loose) return value;
  absl::InlinedVector<Value, 8> items;
  for (const Value item : value.items()) items.push_back(interned(item));
  return list(items);
}

LooseLists::LooseLists(ValuePool& pool) {
  const std::scoped_lock lock(pool.mutex_);
  memory_ = &pool.arenas_.emplace_back();
}

Value LooseLists::list(std::span<const Value> items) {
  auto* const node = static_cast<Value::Node*>(
      memory_->allocate(sizeof(Value::Node) + items.size_bytes(), alignof(Value::Node)));
  *node = {Value::Kind::List, true, static_cast<std::uint32_t>(items.size_bytes())};
  std::uninitialized_copy(items.begin(), items.end(), reinterpret_cast<Value*>(node + 1));
  return Value(std::bit_cast<std::uint64_t>(node));
}

Value ValuePool::map(std::span<const Value> entries) {
  std::vector<std::array<Value, 2>> pairs;
  pairs.reserve(entries.size() / 2);
  for (std::size_t i = 0; i + 1 < entries.size(); i += 2) {
    pairs.push_back({entries[i].is(Value::Kind::String) ? entries[i] : string(entries[i].json()),
                     entries[i + 1]});
  }
  std::sort(pairs.begin(), pairs.end(),
            [](const auto& a, const auto& b) { return a[0].text() < b[0].text(); });
  const auto twice = std::adjacent_find(pairs.begin(), pairs.end(),
                                        [](const auto& a, const auto& b) { return a[0] == b[0]; });
  if (twice != pairs.end())
    throw InputError(fmt::format("the key {} appears twice", (*twice)[0].brief()));
  return intern(Value::Kind::Map,
                {reinterpret_cast<const char*>(pairs.data()), std::span(pairs).size_bytes()});
}

}  // namespace tsafe
