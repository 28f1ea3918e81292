#include "checker/history/transactions/tell.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "checker/history/transactions/half_applied.h"
#include "checker/history/transactions/projection.h"

namespace tsafe::txn {
namespace {

constexpr Effort kEffortToTell = 200;
constexpr std::size_t kMostStepsShown = 8;
constexpr std::size_t kMostTold = 20;  // Edges of a cycle.

constexpr std::array kRelations{"ww", "wr", "rw", "ww", "process", "realtime"};

// Whether reads show that the one wrote the key before the other.
bool settles(const Versions& known, KeyId id, TxnId earlier, TxnId later) {
  const KeyVersions& key = known.keys[id];
  return any(std::span(key.versions).first(key.ordered),
             [&](const Version& v) { return v.writer == earlier; }) ||
         any(key.reads, [&](const Read& read) {
           return read.reader == later && read.version != kNone &&
                  key.versions[read.version].writer == earlier;
         });
}

class Teller {
 public:
  Teller(const Transactions& txns, const Level& level) : txns_(txns), level_(level) {
    anomaly.breaks = level.name;
    anomaly.numbered = true;
    anomaly.minimal = history_of(txns);
    if (txns.keys.size() == 1) anomaly.key = txns.keys[0].name;
    std::set<Value> keys;
    for (const Key& key : txns.keys) keys.insert(key.name);
    for (const Transaction& txn : txns.all) {
      anomaly.operations.push_back(txn.operation);
      anomaly.words.push_back(in_words(*txn.operation, keys));
    }
  }

  void tell(const Flaw& flaw) {
    const Step& read = txns_.steps[flaw.step];
    const std::string value = flaw.value.brief();
    const std::string wrote = txns_.lists ? "appended" : "wrote";
    const std::string other = flaw.other == kNone ? "" : at_line(flaw.other);
    const auto is = [&](const char* type, const std::string& rest, const char* also = nullptr) {
      anomaly.type = type;
      if (also != nullptr) anomaly.also.emplace_back(also);
      say(fmt::format("{} read {} = {}{}.", at_line(flaw.reader), key(read.key), read.value.brief(),
                      rest));
    };
    anomaly.culprit = txns_[flaw.reader].operation;
    switch (flaw.kind) {
      case Flaw::Garbage:
        return is("garbage-read", txns_.lists && flaw.value == read.value
                                      ? ", which does not start with the initial list"
                                      : fmt::format(", but no transaction {} {}", wrote, value));
      case Flaw::Future:
        return is("future-read", fmt::format(", but it {} {} itself only later", wrote, value));
      case Flaw::OwnWrite:
        return is("internal", fmt::format(" just after it {} {} itself", wrote, value));
      case Flaw::Duplicate:
        return is("duplicate-elements",
                  fmt::format(", which holds {} more often than it was appended", value));
      case Flaw::Incompatible:
        return is(
            "incompatible-order",
            fmt::format(", but {} read {}. A list only grows, so one must start with the other",
                        other, value));
      case Flaw::Scrambled:
        return is(
            "incompatible-order",
            fmt::format(", where {} does not follow what {} appended before it", value, other));
      case Flaw::Interleaved:
        return is("G0",
                  fmt::format(
                      ". So {} appended {} between two appends of {}, and each overwrote the other",
                      at_line(flaw.third), value, other),
                  "dirty-write");
      case Flaw::Aborted:
        return is("G1a", fmt::format(", but {}, which {} {}, failed", other, wrote, value),
                  "aborted-read");
      case Flaw::Intermediate:
        return is("G1b",
                  fmt::format(", but {}, which {} {}, {} to that key again before it committed",
                              other, wrote, value, wrote),
                  "intermediate-read");
      case Flaw::NonRepeatable:
        return is("internal",
                  fmt::format(", after it had read {}: someone else's write came between", value),
                  "non-repeatable-read");
      default:
        return is("lost-update",
                  fmt::format(", and {} read the same version. Both then {} to that key, so one "
                              "update ignored the other",
                              other, wrote),
                  "G-single");
    }
  }

  // `known` are the versions before any order was assumed.
  void tell(std::vector<Dependency> cycle, const Versions& versions, const Versions& known,
            const Transactions& whole) {
    join_precedence(cycle);
    std::vector<std::string> assumed;
    for (const Dependency& edge : cycle) {
      Link& link = anomaly.cycle.emplace_back(
          Link{edge.from, edge.to, kRelations[static_cast<int>(edge.relation)],
               edge.key == kNone ? Value() : txns_.keys[edge.key].name});
      if (anomaly.cycle.size() > kMostTold) continue;
      std::string sentence = sentence_for(edge, versions);
      if (edge.relation == Relation::WriteWrite)
        sentence += proof_of_order(edge, known.keys[edge.key]);
      if (const TxnId earlier = overwritten_in(edge, versions);
          earlier != kNone && !settles(known, edge.key, earlier, edge.to)) {
        if (const std::string why = precedence_of(earlier, edge.to); !why.empty()) {
          sentence += fmt::format(" ({})", why);
        } else {
          assumed.push_back(
              fmt::format("{} wrote {} before {}", name(earlier), key(edge.key), name(edge.to)));
        }
      }
      link.sentence = sentence + ".";
      say(fmt::format("{} before {}: {}.", name(edge.from), name(edge.to), sentence));
    }
    if (cycle.size() > kMostTold)
      say(fmt::format("And so on, for {} more transactions.", cycle.size() - kMostTold));
    say(fmt::format("So {} would come before itself.", name(cycle[0].from)));
    if (!assumed.empty())
      say(fmt::format("This supposes that {}. Every other order ends in a cycle too.",
                      fmt::join(assumed, ", and ")));
    if (known.repeats)
      say("Some values were written twice. Taking a read to be of another such write does not "
          "help.");
    name_cycle(cycle, whole);
  }

  void tell(const StampFlaw& flaw) {
    anomaly.culprit = txns_[flaw.txn].operation;
    const auto stamps = [&](TxnId txn) {
      return txns_.history->timestamps_of(*txns_[txn].operation);
    };
    const auto commit = [&](TxnId txn) { return stamps(txn).commit.brief(); };
    if (flaw.kind == StampFlaw::Kind::Tie) {
      anomaly.type = "timestamp-tie";
      say(fmt::format("{} and {} both wrote {}, with the same commit_ts, {}.", at_line(flaw.other),
                      at_line(flaw.txn), key(flaw.step->key), commit(flaw.txn)));
    } else if (flaw.kind == StampFlaw::Kind::Order) {
      anomaly.type = "external-consistency";
      say(fmt::format("{} finished before {} began, yet its commit_ts, {}, is not below {}.",
                      at_line(flaw.other), at_line(flaw.txn), commit(flaw.other),
                      commit(flaw.txn)));
    } else {
      const Value read_ts = stamps(flaw.txn).read;
      say(fmt::format("{} read {} = {} {}, but the newest version then is {}.", at_line(flaw.txn),
                      key(flaw.step->key), flaw.step->value.brief(),
                      read_ts.is_null() ? "just below its commit_ts, " + commit(flaw.txn)
                                        : "at read_ts " + read_ts.brief(),
                      flaw.other == kNone ? "the initial one"
                                          : fmt::format("that of {}, with commit_ts {}",
                                                        at_line(flaw.other), commit(flaw.other))));
    }
  }

  // A transaction's line is given only where it first appears.
  void say(std::string sentence) {
    for (TxnId txn = 0; txn < txns_.size() && txn < kMostTold; ++txn) {
      const std::string full = at_line(txn);
      for (std::size_t at = 0; (at = sentence.find(full, at)) != std::string::npos; ++at) {
        if (!introduced_.insert(txn).second) sentence.replace(at, full.size(), name(txn));
      }
    }
    anomaly.explanation.append(anomaly.explanation.empty() ? "" : "\n").append(sentence);
  }

  static std::string name(TxnId txn) { return fmt::format("T{}", txn + 1); }
  [[nodiscard]] std::string at_line(TxnId txn) const {
    const Operation& operation = *txns_[txn].operation;
    return fmt::format("{} (line {})", name(txn),
                       std::max(operation.call.line, operation.ret.line));
  }

  Anomaly anomaly;

 private:
  [[nodiscard]] std::string key(KeyId id) const {
    const Value name = txns_.keys[id].name;
    return name.is(Value::Kind::String) ? name.brief() : "key " + name.brief();
  }

  // As recorded, but only the steps on these keys.
  [[nodiscard]] std::string in_words(const Operation& operation,
                                     const std::set<Value>& keys) const {
    std::vector<std::string> steps;
    for (const Value step : recorded_steps(operation)) {
      if (keys.contains(key_of(*txns_.history, operation, step)) &&
          steps.size() < kMostStepsShown) {
        const Value verb = step[0];
        steps.push_back(fmt::format("{} {} {}", verb.text(), step[1].brief(), step[2].brief()));
      } else if (steps.empty() || steps.back() != "...") {
        steps.emplace_back("...");
      }
    }
    return fmt::to_string(fmt::join(steps, ", "));
  }

  [[nodiscard]] std::string write_of(TxnId txn, KeyId id) const {
    Value value;
    for (const Step& step : txns_.steps_of(txn)) {
      if (step.key == id && step.writes_last) value = step.value;
    }
    return fmt::format(fmt::runtime(txns_.lists ? "append of {} to {}" : "write of {} to {}"),
                       value.brief(), key(id));
  }

  // The earliest version that it read.
  [[nodiscard]] static const Read& read_by(TxnId txn, const KeyVersions& key) {
    return *std::find_if(key.reads.begin(), key.reads.end(),
                         [&](const Read& read) { return read.reader == txn; });
  }

  [[nodiscard]] std::string sentence_for(const Dependency& edge, const Versions& versions) const {
    const std::string from = at_line(edge.from);
    const std::string to = at_line(edge.to);
    switch (edge.relation) {
      case Relation::WriteRead:
        return fmt::format("{} read the {} by {}", to, write_of(edge.from, edge.key), from);
      case Relation::WriteWrite:
        return fmt::format("the {} by {} came after the {} by {}", write_of(edge.to, edge.key), to,
                           write_of(edge.from, edge.key), from);
      case Relation::ReadWrite:
        if (txns_.lists)
          return fmt::format("{} read {} without the {} by {}", from, key(edge.key),
                             write_of(edge.to, edge.key), to);
        return fmt::format(
            "{} read {} = {}, which the {} by {} replaced", from, key(edge.key),
            txns_.steps[read_by(edge.from, versions.keys[edge.key]).step].value.brief(),
            write_of(edge.to, edge.key), to);
      case Relation::Hidden: {
        std::vector<std::string> path;
        for (const Edge& step : edge.sighting)
          path.push_back(sentence_for({step.from, step.to, step.key, step.relation}, versions));
        return fmt::format("{}, so {} had seen {}, which wrote {}; yet it read the {} by {}",
                           fmt::join(path, ", and "), name(edge.sighting.back().to),
                           name(edge.from), key(edge.key), write_of(edge.to, edge.key), to);
      }
      case Relation::Session:
        return fmt::format("process {} ran {} before {}",
                           txns_.history->processes[txns_[edge.from].operation->process].brief(),
                           from, to);
      default:
        return fmt::format("{} finished before {} began", from, to);
    }
  }

  [[nodiscard]] std::string proof_of_order(const Dependency& edge, const KeyVersions& key) const {
    const auto seen = std::span(key.versions).first(key.ordered);
    const auto shows = [&](TxnId txn) {
      return any(seen, [&](const Version& version) { return version.writer == txn; });
    };
    if (!shows(edge.from)) return "";
    return fmt::format(", since {} read {}", at_line(key.longest_reader),
                       shows(edge.to) ? "them in that order" : "only that one");
  }

  // The writer whose version the edge takes to come before that of its target.
  [[nodiscard]] static TxnId overwritten_in(const Dependency& edge, const Versions& versions) {
    if (edge.relation == Relation::WriteWrite) return edge.from;
    if (edge.relation != Relation::ReadWrite) return kNone;
    const KeyVersions& key = versions.keys[edge.key];
    return key.versions[read_by(edge.from, key).version].writer;
  }

  [[nodiscard]] std::string precedence_of(TxnId a, TxnId b) const {
    if (level_.precedence == Precedence::RealTime && txns_[a].ret < txns_[b].call)
      return fmt::format("{} finished before {} began", name(a), name(b));
    return level_.precedence != Precedence::None && txns_.in_session(a, b)
               ? fmt::format("their process ran {} before {}", name(a), name(b))
               : "";
  }

  static void join_precedence(std::vector<Dependency>& cycle) {
    std::vector<Dependency> joined;
    for (const Dependency& edge : cycle) {
      if (joined.empty() || edge.key != kNone || joined.back().relation != edge.relation)
        joined.push_back(edge);
      joined.back().to = edge.to;
    }
    cycle = std::move(joined);
  }

  void name_cycle(const std::vector<Dependency>& cycle, const Transactions& whole) {
    const auto with = [&](Relation relation) {
      return count(cycle, [&](const Dependency& edge) { return edge.relation == relation; });
    };
    const int misses = with(Relation::ReadWrite);
    bool adjacent = false;
    for (std::size_t i = 0; i < cycle.size(); ++i) {
      adjacent |= cycle[i].relation == Relation::ReadWrite &&
                  cycle[(i + 1) % cycle.size()].relation == Relation::ReadWrite;
    }
    std::string& type = anomaly.type;
    type = misses == 0   ? (with(Relation::WriteRead) == 0 ? "G0" : "G1c")
           : misses == 1 ? "G-single"
           : adjacent    ? "G2-item"
                         : "G-nonadjacent";
    const bool visibility =
        level_.isolation == Isolation::Atomic || level_.isolation == Isolation::Causal;
    const bool exact = !visibility && !txns_.cut_by_time;
    if (with(Relation::RealTime) > 0 || (exact && level_.precedence == Precedence::RealTime)) {
      type += "-realtime";
    } else if (with(Relation::Session) > 0 || (exact && level_.precedence == Precedence::Session)) {
      type += "-process";
    }

    const bool fractured = cycle.size() == 2 && misses == 1 && with(Relation::WriteRead) == 1;
    if (with(Relation::Hidden) > 0) type.clear();
    if (visibility && (misses > 0 || type.empty())) {
      const bool direct = fractured || any(cycle, [](const Dependency& edge) {
                            return edge.sighting.size() == 1 && edge.sighting[0].key != kNone;
                          });
      if (!type.empty()) anomaly.also.push_back(type);
      type = level_.isolation == Isolation::Causal ? "causality-violation"
             : direct                              ? "fractured-read"
                                                   : "stale-session-read";
    } else if (fractured) {
      anomaly.also.emplace_back("fractured-read");
    } else if (type == "G2-item" && cycle.size() == 2) {
      anomaly.also.emplace_back("write-skew");
    }
    for (const Dependency& edge : std::span(cycle).first(std::min(cycle.size(), kMostTold))) {
      if (edge.relation != Relation::ReadWrite && edge.relation != Relation::WriteWrite) continue;
      const std::uint32_t line =
          line_showing_half(whole, *txns_[edge.to].operation, txns_.keys[edge.key].name);
      if (line == 0) continue;
      anomaly.also.emplace_back("half-applied");
      return say(
          fmt::format("{} is half applied: line {} reads another of its writes, but no later read "
                      "shows its {}.",
                      name(edge.to), line, write_of(edge.to, edge.key)));
    }
  }

  const Transactions& txns_;
  Level level_;
  std::set<TxnId> introduced_;
};

}  // namespace

Anomaly tell_anomaly(const Transactions& part, const Transactions& whole, const Level& level,
                     std::optional<Flaw::Kind> kind) {
  const Budget unlimited;
  Teller teller(part, level);
  const Versions known = versions_of(part, unlimited);
  for (const Flaw& flaw : known.flaws) {
    if (kind ? flaw.kind != kind : !flaw.breaks(level.isolation)) continue;
    teller.tell(flaw);
    return teller.anomaly;
  }

  // Where the history leaves versions open, take an order that is wrong in no other way.
  Versions versions = known;
  Finding finding = decide(part, versions, level, {0, unlimited});
  // An overwrite that no read shows is better told as a missed write.
  const auto unshown = [&](const Dependency& edge) {
    return edge.relation == Relation::WriteWrite && !settles(known, edge.key, edge.from, edge.to);
  };
  const bool shown = !finding.cycle.empty() && !any(finding.cycle, unshown);
  for (const Isolation weaker : {Isolation::Snapshot, Isolation::Committed}) {
    if (shown || finding.verdict == Verdict::Ok || level.isolation <= weaker) continue;
    finding = decide(part, known, level_with(weaker, level.precedence), {kEffortToTell, unlimited});
  }
  if (finding.verdict == Verdict::Ok) {
    std::vector<std::uint32_t> places(part.size());
    for (TxnId txn = 0; txn < part.size(); ++txn) places[txn] = part.size() + txn;
    for (std::uint32_t i = 0; i < finding.proof.order.size(); ++i)
      places[finding.proof.order[i]] = i;
    versions = settled(part, known, [&](TxnId txn) { return places[txn]; });
    finding = decide(part, versions, level, {0, unlimited});
  }
  if (!finding.cycle.empty()) {
    teller.tell(finding.cycle, versions, known, whole);
  } else {
    teller.anomaly.type = "no-valid-order";
    teller.say(
        "Some values were written twice. Whichever write each read saw, no order of these "
        "transactions explains them all.");
  }
  return teller.anomaly;
}

Anomaly tell_stamp_anomaly(const Transactions& part, const Level& level) {
  Teller teller(part, level);
  teller.anomaly.type = "snapshot-read";
  teller.anomaly.breaks = kTimestamps;
  std::vector<std::string> open;
  for (TxnId id = 0; id < part.size(); ++id) {
    const Transaction& txn = part[id];
    const Timestamps given = part.history->timestamps_of(*txn.operation);
    if (txn.read_ts != kNone) teller.anomaly.words[id] += "; read_ts " + given.read.brief();
    if (txn.commit_ts != kNone) teller.anomaly.words[id] += "; commit_ts " + given.commit.brief();
    if (txn.writes && !txn.failed() && (!txn.known() || txn.commit_ts == kNone))
      open.push_back(teller.at_line(id));
  }
  if (const std::optional<StampFlaw> flaw = StampSweep(part, level, {}).certain_flaw()) {
    teller.tell(*flaw);
  } else {
    teller.say(fmt::format(
        "No timestamp or outcome for {} agrees with what was read, and with the other timestamps.",
        fmt::join(open, " and ")));
  }
  return teller.anomaly;
}

}  // namespace tsafe::txn
