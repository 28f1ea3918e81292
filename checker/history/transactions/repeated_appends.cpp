#include "checker/history/transactions/repeated_appends.h"

#include <algorithm>

namespace tsafe::txn {
namespace {

// Sinz's sequential counter.
void at_most_one(const std::vector<Literal>& literals, Choices& choices) {
  Literal earlier = 0;
  for (std::size_t i = 0; i < literals.size(); ++i) {
    if (i > 0) choices.require(std::array{-earlier, -literals[i]});
    if (i + 1 == literals.size()) return;
    const Literal so_far = i == 0 ? literals[0] : choices.add();
    if (i > 0) choices.require(std::array{-earlier, so_far});
    if (i > 0) choices.require(std::array{-literals[i], so_far});
    earlier = so_far;
  }
}

void require_if(Literal condition, std::vector<Literal> options, Choices& choices,
                std::span<const Point> about) {
  options.push_back(-condition);
  choices.require(options, about);
}

}  // namespace

RepeatedAppends::RepeatedAppends(Polygraph& polygraph)
    : polygraph_(polygraph), txns_(polygraph.txns) {
  for (KeyId id = 0; id < txns_.keys.size(); ++id) {
    const KeyVersions& key = polygraph.versions.keys[id];
    if (!key.repeats) continue;
    const List list{id, appended_in(txns_, txns_.steps[key.longest]), polygraph.size()};
    lists_.push_back(list);
    const std::size_t end = list.items.size();
    while (polygraph.size() <= list.slot(end + 1)) polygraph.add_point();
    for (Point point = list.first; point < list.gate(end); ++point)
      polygraph.edges.push_back({point, point + 1});
    polygraph.edges.push_back({list.slot(end), list.slot(end + 1)});
    for (const Read& read : key.reads) {
      const Point point = polygraph.point_of(read);
      if (polygraph.level.isolation > Isolation::Uncommitted)
        polygraph.edges.push_back({list.slot(seen_by(read)), point, id, Relation::WriteRead});
      if (polygraph.reads_newest() && !polygraph.updates(read))
        polygraph.edges.push_back({point, list.gate(seen_by(read)), id, Relation::ReadWrite});
    }
  }
}

std::size_t RepeatedAppends::seen_by(const Read& read) const {
  const Step& step = txns_.steps[read.step];
  return appended_in(txns_, step).size() - step.own;
}

// By version. A block lies after what its own transaction read, and where precedence puts it.
std::vector<RepeatedAppends::Range> RepeatedAppends::ranges_in(const List& list) const {
  const KeyVersions& key = polygraph_.versions.keys[list.key];
  std::vector<Range> ranges(key.versions.size(), {.most = list.items.size() + 1});
  for (std::size_t version = 1; version < ranges.size(); ++version) {
    const TxnId txn = key.versions[version].writer;
    std::size_t may_precede = 0;
    for (const auto [other, step] : std::span(key.versions).subspan(1)) {
      const std::size_t length = other == txn ? 0 : txns_.steps[step].own + 1;
      ranges[version].least += polygraph_.precedes(other, txn) ? length : 0;
      may_precede += polygraph_.precedes(txn, other) ? 0 : length;
    }
    if (may_precede < list.items.size()) ranges[version].most = may_precede;
  }
  for (const Read& read : key.reads) {
    const std::size_t seen = seen_by(read);
    if (read.own != kNone) {
      Range& own = ranges[read.own];
      own.least = std::max(own.least, seen);
      if (polygraph_.updates(read) || txns_.steps[read.step].own > 0)
        own.most = std::min(own.most, seen);
    }
    if (!polygraph_.reads_newest() || polygraph_.owners[polygraph_.point_of(read)] == kNone)
      continue;
    for (std::size_t version = 1; version < ranges.size(); ++version) {
      Range& range = ranges[version];
      const TxnId writer = key.versions[version].writer;
      if (polygraph_.precedes(read.reader, writer)) range.least = std::max(range.least, seen);
      if (polygraph_.precedes(writer, read.reader)) range.most = std::min(range.most, seen);
    }
  }
  return ranges;
}

void RepeatedAppends::encode(const List& list, Choices& choices) {
  const KeyVersions& key = polygraph_.versions.keys[list.key];
  const std::size_t end = list.items.size();
  const std::vector<Range> ranges = ranges_in(list);
  std::vector<std::vector<Literal>> starting(end + 1);
  std::vector<std::vector<Literal>> ending(end + 2);
  std::vector<Value> block;
  for (std::size_t version = 1; version < ranges.size(); ++version) {
    const TxnId txn = key.versions[version].writer;
    const auto [least, most] = ranges[version];
    block.clear();
    for (const Step& step : txns_.steps_of(txn)) {
      if (step.writes && step.key == list.key) block.push_back(step.value);
    }
    std::vector<Literal> places;
    for (std::size_t at = least; at <= std::min(most, end); ++at) {
      const std::size_t shown = std::min(block.size(), end - at);
      if ((at == end && most > end) ||
          !std::equal(block.data(), block.data() + shown, list.items.data() + at))
        continue;
      const std::size_t after = std::min(at + block.size(), end + 1);
      places.push_back(choices.add(Edges{{list.slot(at), polygraph_.entry_of(txn)},
                                         {list.gate(at), txn},
                                         {txn, list.slot(after)}}));
      starting[at].push_back(places.back());
      ending[after].push_back(places.back());
    }
    const auto updates = [&](const Read& read) {
      return read.own == version && polygraph_.updates(read);
    };
    if (most > end || (most == end && !any(key.reads, updates))) {
      places.push_back(choices.add(
          Edges{{list.slot(end + 1), polygraph_.entry_of(txn)}, {list.gate(end), txn}}));
    }
    choices.require(places, {&txn, 1});
    at_most_one(places, choices);
    places_[txn].insert(places_[txn].end(), places.begin(), places.end());
  }

  // Blocks form one path from the start, with a boundary wherever a committed read ends.
  const std::array about{key.longest_reader};
  if (end > 0) choices.require(starting[0], about);
  for (std::size_t at = 0; at <= end; ++at) {
    at_most_one(starting[at], choices);
    if (at == 0) continue;
    const Literal boundary = choices.add();
    for (const Literal literal : ending[at]) choices.require(std::array{-literal, boundary});
    for (const Literal literal : starting[at]) choices.require(std::array{-literal, boundary});
    require_if(boundary, ending[at], choices, about);
    if (at < end) require_if(boundary, starting[at], choices, about);
  }
  for (const Read& read : key.reads) {
    if (polygraph_.level.isolation > Isolation::Uncommitted && seen_by(read) > 0)
      choices.require(ending[seen_by(read)], {&read.reader, 1});
  }
}

bool RepeatedAppends::refine(Choices& choices) {
  const std::vector<List> lists = std::exchange(lists_, {});
  for (const List& list : lists) encode(list, choices);
  return !lists.empty();
}

std::vector<Literal> RepeatedAppends::places_of(TxnId txn, const Choices& choices) const {
  const auto found = places_.find(txn);
  std::vector<Literal> literals = found == places_.end() ? std::vector<Literal>() : found->second;
  std::erase_if(literals, [&](Literal literal) { return !choices.holds(literal); });
  return literals;
}

}  // namespace tsafe::txn
