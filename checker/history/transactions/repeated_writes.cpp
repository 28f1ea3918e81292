#include "checker/history/transactions/repeated_writes.h"

#include <algorithm>

namespace tsafe::txn {

RepeatedWrites::RepeatedWrites(const Polygraph& polygraph)
    : polygraph_(polygraph), txns_(polygraph.txns) {
  for (KeyId id = 0; id < txns_.keys.size(); ++id) {
    const KeyVersions& key = polygraph.versions.keys[id];
    if (!key.repeats) continue;
    keys_.push_back(id);
    for (std::uint32_t version = 1; version < key.versions.size(); ++version)
      candidates_[{id, txns_.steps[key.versions[version].step].value}].push_back(version);
  }
}

std::span<const std::uint32_t> RepeatedWrites::candidates_for(const Step& read) const {
  return candidates_.at(std::pair(read.key, read.value));
}

bool RepeatedWrites::may_see(const Read& read, TxnId writer) const {
  // A snapshot at a timestamp is not its transaction's own, and need not precede its commit.
  const bool own = polygraph_.owners[polygraph_.point_of(read)] == read.reader;
  return writer != read.reader && !(own && polygraph_.precedes(read.reader, writer));
}

bool RepeatedWrites::refine(Choices& choices) {
  bool refined = false;
  std::vector<Version> by_place;
  for (const KeyId id : keys_) {
    const KeyVersions& key = polygraph_.versions.keys[id];
    by_place.assign(key.versions.begin() + 1, key.versions.end());
    std::sort(by_place.begin(), by_place.end(), [&](const Version& a, const Version& b) {
      return choices.place(a.writer) < choices.place(b.writer);
    });
    for (const Read& read : key.reads) {
      if (read.version != kNone) continue;
      refined |= polygraph_.reads_newest() ? require_newest(read, by_place, choices)
                 : polygraph_.level.isolation == Isolation::Committed
                     ? require_earlier(read, choices)
                     : choose_source(read, choices);
    }
  }
  return refined;
}

bool RepeatedWrites::choose_source(const Read& read, Choices& choices) {
  const auto [entry, added] = sources_.try_emplace(read.step);
  if (!added) return false;
  const Step& step = txns_.steps[read.step];
  std::vector<std::uint32_t> versions;
  std::vector<Edges> options;
  for (const std::uint32_t version : candidates_for(step)) {
    const TxnId writer = polygraph_.versions.keys[step.key].versions[version].writer;
    if (!may_see(read, writer)) continue;
    versions.push_back(version);
    options.push_back({{writer, read.reader}});
  }
  if (step.value == txns_.keys[step.key].initial) {
    versions.push_back(0);
    options.emplace_back();
  }
  const std::vector<Literal> literals = choices.require_one(options, {&read.reader, 1});
  for (std::size_t i = 0; i < literals.size(); ++i)
    entry->second.emplace_back(versions[i], literals[i]);
  return true;
}

std::pair<std::uint32_t, Literal> RepeatedWrites::source_of(const Read& read,
                                                            const Choices& choices) const {
  const auto& options = sources_.at(read.step);
  return *std::find_if(options.begin(), options.end(),
                       [&](const auto& option) { return choices.holds(option.second); });
}

bool RepeatedWrites::require_earlier(const Read& read, Choices& choices) {
  const Step& step = txns_.steps[read.step];
  const std::vector<Version>& versions = polygraph_.versions.keys[step.key].versions;
  if (step.value == txns_.keys[step.key].initial ||
      any(candidates_for(step), [&](std::uint32_t version) {
        return choices.place(versions[version].writer) < choices.place(read.reader);
      }))
    return false;
  require_between(read, kNone, choices);
  return true;
}

// `by_place` may be out of date, but not in a round that changes nothing.
bool RepeatedWrites::require_newest(const Read& read, std::span<const Version> by_place,
                                    Choices& choices) {
  const Step& step = txns_.steps[read.step];
  const std::uint32_t place = choices.place(polygraph_.point_of(read));
  std::size_t before = 0;
  for (std::size_t stride = std::bit_floor(by_place.size()); stride > 0; stride /= 2) {
    if (before + stride <= by_place.size() &&
        choices.place(by_place[before + stride - 1].writer) < place)
      before += stride;
  }
  const Version newest = before == 0 ? Version() : by_place[before - 1];
  const Value value = before == 0 ? txns_.keys[step.key].initial : txns_.steps[newest.step].value;
  if (value == step.value && newest.writer != read.reader) return false;
  require_between(read, newest.writer, choices);
  return true;
}

// Unless the read precedes the wrong writer, a right one lies between the two.
void RepeatedWrites::require_between(const Read& read, TxnId wrong, Choices& choices) {
  if (!required_.emplace(read.step, wrong).second) return;
  const Step& step = txns_.steps[read.step];
  const Point point = polygraph_.point_of(read);
  std::vector<Edges> options;
  std::vector<Point> about{read.reader};
  if (wrong != kNone) {
    options.push_back({{point, wrong}});
    about.push_back(wrong);
  }
  for (const std::uint32_t version : candidates_for(step)) {
    const TxnId writer = polygraph_.versions.keys[step.key].versions[version].writer;
    if (!may_see(read, writer) || (wrong != kNone && polygraph_.precedes(writer, wrong))) continue;
    options.push_back({{writer, point}});
    if (wrong != kNone) options.back().push_back({wrong, writer});
  }
  choices.require_one(options, about);
}

}  // namespace tsafe::txn
