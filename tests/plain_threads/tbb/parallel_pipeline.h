// See parallel_for.h. Only for a serial, a parallel and a serial stage.
#pragma once

#include <tbb/parallel_for.h>

#include <condition_variable>
#include <mutex>
#include <tuple>

namespace tbb {

enum class filter_mode { serial_in_order, parallel };

struct flow_control {
  void stop() { stopped = true; }
  bool stopped = false;
};

template <class... Bodies>
struct Stages {
  template <class Next>
  Stages<Bodies..., Next> operator&(const Stages<Next>& next) const {
    return {std::tuple_cat(bodies, next.bodies)};
  }
  std::tuple<Bodies...> bodies;
};

template <class In, class Out, class Body>
Stages<Body> make_filter(filter_mode /*mode*/, const Body& body) {
  return {{body}};
}

template <class First, class Middle, class Last>
void parallel_pipeline(std::size_t most_at_once, const Stages<First, Middle, Last>& stages) {
  std::mutex first_stage;
  flow_control flow;
  std::size_t begun = 0;
  std::mutex last_stage;
  std::condition_variable turn_has_come;
  std::size_t ended = 0;
  bool failed = false;
  const auto carry_one = [&] {
    std::unique_lock first(first_stage);
    if (flow.stopped) return false;
    const auto item = std::get<0>(stages.bodies)(flow);
    if (flow.stopped) return false;
    const std::size_t turn = begun++;
    first.unlock();
    const auto result = std::get<1>(stages.bodies)(item);
    std::unique_lock last(last_stage);
    turn_has_come.wait(last, [&] { return ended == turn || failed; });
    if (failed) return false;
    std::get<2>(stages.bodies)(result);
    ++ended;
    turn_has_come.notify_all();
    return true;
  };
  parallel_for(std::size_t{0}, most_at_once, [&](std::size_t /*thread*/) {
    try {
      while (carry_one()) {
      }
    } catch (...) {
      const std::lock_guard last(last_stage);
      failed = true;
      turn_has_come.notify_all();
      throw;
    }
  });
}

}  // namespace tbb
