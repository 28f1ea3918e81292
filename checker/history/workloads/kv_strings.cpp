#include "checker/history/workloads/kv_strings.h"

#include <absl/container/flat_hash_map.h>
#include <boost/sort/pdqsort/pdqsort.hpp>

#include <algorithm>
#include <set>

namespace tsafe::kv {
namespace {

class Decoder {
 public:
  explicit Decoder(const Problem& problem) : problem_(problem), accesses_(problem.size()) {}

  // Texts must all differ, and none may start with another.
  bool learn_texts() {
    constexpr std::size_t kMostLengths = 32;
    for (const TaskId id : problem_.ids()) {
      const Operation& operation = *problem_[id].operation;
      if (operation.function == Cas) return false;
      if (operation.function == Get || empties(operation)) continue;
      const std::string_view text = operation.input.text();
      if (text.empty() || !writers_.try_emplace(text, id).second) return false;
      lengths_.insert(text.size());
    }
    return lengths_.size() <= kMostLengths &&
           all(writers_, [&](const auto& entry) { return writer_at(entry.first) == entry.second; });
  }

  std::vector<Access> decode() {
    for (const TaskId id : problem_.ids()) {
      if (problem_[id]->function == Get && problem_[id].known())
        accesses_[id].needs = last_writer(normal(problem_[id]->output));
    }
    // An append that nobody sees spoils the string, whatever that was.
    for (const TaskId id : problem_.ids()) {
      if (problem_[id]->function != Get)
        accesses_[id].gives = empties(*problem_[id].operation) ? kEmptyString : Value::integer(id);
    }
    return std::move(accesses_);
  }

 private:
  static constexpr Value kImpossible = Value::integer(-1);

  static bool empties(const Operation& operation) {
    return operation.function == Delete ||
           (operation.function == Put && normal(operation.input) == normal({}));
  }

  // Of the shortest text with which the string starts.
  [[nodiscard]] TaskId writer_at(std::string_view string) const {
    for (const std::size_t length : lengths_) {
      if (const auto found = writers_.find(string.substr(0, length)); found != writers_.end())
        return found->second;
    }
    return kNoTask;
  }

  // An append happens once, so it cannot follow two different strings.
  Value last_writer(const Value& string) {
    Value last = is_text(string) ? kEmptyString : kImpossible;
    for (std::string_view rest = string.text(); !rest.empty();) {
      const TaskId writer = writer_at(rest);
      if (writer == kNoTask) return kImpossible;
      Value& follows = accesses_[writer].needs;
      if (problem_[writer]->function == Append) follows = follows.or_else(last);
      if (last != follows.or_else(kEmptyString)) return kImpossible;
      last = Value::integer(writer);
      rest.remove_prefix(problem_[writer]->input.text().size());
    }
    return last;
  }

  const Problem& problem_;
  std::vector<Access> accesses_;
  absl::flat_hash_map<std::string_view, TaskId> writers_;
  std::set<std::size_t> lengths_;
};

// A string matters only as a prefix of those that some task needs. With these sorted, a state is a
// range of them and a length, and a wrong order of appends shows at once as an empty range.
class PrefixObject : public Object {
 public:
  explicit PrefixObject(const Problem& problem) : problem_(problem), steps_(problem.size()) {
    std::vector<std::pair<Value, TaskId>> needs;
    for (const TaskId id : problem.ids()) {
      if (problem[id]->function == Append) continue;
      if (const Value value = kv_access(*problem[id].operation).needs; !value.absent())
        needs.emplace_back(value, id);
    }
    boost::sort::pdqsort(needs.begin(), needs.end(), [](const auto& a, const auto& b) {
      return a.first != b.first && a.first.text() < b.first.text();
    });
    for (const auto& [value, id] : needs) {
      if (needed_.empty() || needed_.back() != value) needed_.push_back(value);
      steps_[id].needs = state_of(needed_.size() - 1, value.text().size());
    }
    for (const TaskId id : problem.ids()) {
      if (problem[id]->function == Append) continue;
      if (const Access access = kv_access(*problem[id].operation); !access.observes())
        steps_[id].gives = extended(kEmpty, access.gives);
    }
  }

  State initial() override {
    return problem_.starts_anywhere ? kAny : extended(kEmpty, normal(problem_.initial));
  }
  State unobserved() override { return kUnobserved; }

  State step(State state, TaskId task) override {
    if (problem_[task]->function == Append)
      return state == kAny || state == kUnobserved ? state : extended(state, problem_[task]->input);
    const auto [needs, gives] = steps_[task];
    if (needs != kAny && state != needs && state != kAny) return kIllegal;
    return gives != kAny ? gives : needs;
  }

  Effect effect(TaskId task) override {
    const auto [needs, gives] = steps_[task];
    if (problem_[task]->function == Append) return Effect::Updates;
    if (!problem_[task].known() && (gives == kAny || gives == kUnobserved)) return Effect::Idle;
    return gives == kAny ? Effect::Observes : needs == kAny ? Effect::Overwrites : Effect::Updates;
  }

  // A compare-and-set must take its chance even if nobody sees what it leaves.
  bool worthwhile(TaskId task, State after, bool /*for_first*/) override {
    return after != kUnobserved || (problem_[task]->function == Cas && problem_[task].known());
  }

 private:
  static constexpr State kEmpty = 0, kAny = kIllegal - 1, kUnobserved = kIllegal - 2;

  struct Step {
    State needs = kAny;
    State gives = kAny;
  };

  // The first needed string with this prefix, and the prefix's length.
  static State state_of(std::size_t first, std::size_t length) { return first << 32 | length; }

  [[nodiscard]] State extended(State state, const Value& more) const {
    const std::string_view text = more.text();
    const std::size_t first = state >> 32;
    const std::size_t length = state & 0xFFFFFFFF;
    if (needed_.empty()) return kUnobserved;
    const std::string_view prefix = needed_[first].text().substr(0, length);
    // Compares a needed string, at or after the first, with prefix + text.
    const auto compare = [&](std::size_t index) {
      const std::string_view needed = needed_[index].text();
      if (index != first && !needed.starts_with(prefix)) return 1;
      return needed.substr(length, text.size()).compare(text);
    };
    std::size_t low = first;
    std::size_t high = first;
    for (std::size_t stride = 1; high < needed_.size() && compare(high) < 0; stride *= 2) {
      low = high + 1;
      high = std::min(high + stride, needed_.size());
    }
    while (low < high) {
      const std::size_t middle = low + (high - low) / 2;
      compare(middle) < 0 ? low = middle + 1 : high = middle;
    }
    return low < needed_.size() && compare(low) == 0 ? state_of(low, length + text.size())
                                                     : kUnobserved;
  }

  const Problem& problem_;
  std::vector<Step> steps_;
  std::vector<Value> needed_;
};

}  // namespace

std::vector<Access> decode_appends(const Problem& problem) {
  if (problem.starts_anywhere || problem.reuses_unknown || normal(problem.initial) != normal({}))
    return {};
  Decoder decoder(problem);
  return decoder.learn_texts() ? decoder.decode() : std::vector<Access>();
}

std::unique_ptr<Object> prefix_object(const Problem& problem) {
  return std::make_unique<PrefixObject>(problem);
}

}  // namespace tsafe::kv
