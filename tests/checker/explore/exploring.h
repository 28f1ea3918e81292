// Short ways to explore a model from a test.
#pragma once

#include <gmock/gmock.h>

#include <barrier>
#include <functional>
#include <future>
#include <memory>
#include <stdexcept>
#include <string>

#include "checker/explore/explore.h"

namespace tsafe::test {

struct How {
  Settings settings;
  Reductions reductions;
  ExploreOptions options;
  Limits limits;
};

inline Exploration explored(const ModelType& type, const How& how = {}) {
  Progress progress;
  return explore({type, how.settings, how.reductions}, how.options, Budget(how.limits), progress);
}

// With a thread for each rank. `vary` may change what one of them is asked.
inline std::vector<std::future<Exploration>> explored_on(
    std::size_t ranks, const ModelType& type, const How& how,
    const std::function<void(std::size_t, How&)>& vary = {}) {
  struct Switchboard {
    std::barrier<> barrier;
    std::vector<std::vector<Packet>> sent;
  };
  struct Line : Transport {
    Line(std::shared_ptr<Switchboard> board, std::size_t self)
        : board(std::move(board)), self(self) {}
    [[nodiscard]] std::size_t rank() const override { return self; }
    [[nodiscard]] std::size_t size() const override { return board->sent.size(); }
    std::vector<Packet> exchange(std::vector<Packet> packets) noexcept override {
      board->sent[self] = packets;
      board->barrier.arrive_and_wait();
      for (std::size_t from = 0; from < size(); ++from) packets[from] = board->sent[from][self];
      board->barrier.arrive_and_wait();
      return packets;
    }
    std::shared_ptr<Switchboard> board;
    std::size_t self;
  };
  const std::shared_ptr<Switchboard> board(new Switchboard{std::barrier<>(ranks), {}});
  board->sent.resize(ranks);
  std::vector<std::future<Exploration>> results;
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    How own = how;
    if (vary) vary(rank, own);
    results.push_back(std::async(std::launch::async, [=]() mutable {
      Line line(board, rank);
      own.options.transport = &line;
      return explored(type, own);
    }));
  }
  return results;
}

// All that must not depend on how a search was run.
inline void expect_same(const Exploration& a, const Exploration& b) {
  EXPECT_EQ(std::tie(a.verdict, a.states, a.depth, a.firings, a.liveness_states),
            std::tie(b.verdict, b.states, b.depth, b.firings, b.liveness_states));
  for (std::size_t i = 0; i < a.properties.size(); ++i) {
    const PropertyResult& x = a.properties[i];
    const PropertyResult& y = b.properties.at(i);
    EXPECT_TRUE(x.verdict == y.verdict && x.depth == y.depth && x.trace == y.trace) << x.name;
  }
}

template <class M, class... Arguments>
ModelType type_of(const Arguments&... arguments) {
  return {"test", "", [=] { return std::make_unique<M>(arguments...); }};
}

inline const PropertyResult& property(const Exploration& result, const std::string& name) {
  for (const PropertyResult& found : result.properties) {
    if (found.name == name) return found;
  }
  throw std::out_of_range(name);
}

inline std::string error_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace tsafe::test
