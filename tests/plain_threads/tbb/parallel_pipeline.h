// See parallel_for.h. Only for a serial, a parallel and a serial stage.
#pragma once

#include <deque>
#include <future>
#include <tuple>
#include <utility>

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
  std::deque<std::shared_future<void>> running;
  for (flow_control flow;;) {
    if (running.size() == most_at_once) {
      running.front().get();
      running.pop_front();
    }
    const auto item = std::get<0>(stages.bodies)(flow);
    if (flow.stopped) break;
    const auto before = running.empty() ? std::shared_future<void>() : running.back();
    running.push_back(std::async(std::launch::async, [&stages, item, waiting = before]() mutable {
      const auto result = std::get<1>(stages.bodies)(item);
      if (waiting.valid()) std::exchange(waiting, {}).get();
      std::get<2>(stages.bodies)(result);
    }));
  }
  for (const std::shared_future<void>& item : running) item.get();
}

}  // namespace tbb
