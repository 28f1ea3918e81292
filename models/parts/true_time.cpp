#include "models/parts/true_time.h"

#include <algorithm>

namespace tsafe {
namespace {

std::string interval(int earliest, int latest) {
  draw({"clock", earliest, latest});
  return sentence("[{}, {}]", earliest, latest);
}

}  // namespace

TrueTime::TrueTime(int timestamps, bool drifts) : drifts_(drifts) {
  true_time_follows(passed_);
  if (epsilon_) {
    timestamps_in_ticks(
        last_tick_ + *epsilon_,
        sentence("the clock stops at tick {}, and errs by at most {}", last_tick_, *epsilon_));
  } else if (horizon_) {
    throw InputError("--horizon needs a number for --epsilon; `--epsilon any` has no horizon");
  } else if (timestamps > 0) {
    timestamps_at_most(timestamps + (drifts ? 1 : 0));
  }
}

void TrueTime::steps() {
  if (!epsilon_ && !drifts_) return;
  step("tick", "time", !epsilon_ || now() < last_tick_, [&] {
    say("passes");
    passed_ = epsilon_ ? Time::tick(now()) : choose_time(just_after(passed_));
  });
}

Time TrueTime::before_latest() const {
  if (epsilon_) return Time::tick(std::max(0, now() - 1 - error(slow_)));
  return slow_ ? Time() : passed_.get();
}

std::string TrueTime::sampled(Time before_latest, Time timestamp) const {
  const int least = concrete(before_latest) + 1;
  const int latest =
      epsilon_ ? std::min(concrete(timestamp), least + *epsilon_) : concrete(timestamp);
  return interval(least, latest);
}

Time TrueTime::latest() {
  const Time latest = choose_time(just_after(before_latest()),
                                  epsilon_ ? Time::tick(now() + *epsilon_) : Time::never());
  if (narrating())
    say("TT.now() = {}", interval(std::min(true_time(), concrete(latest)), concrete(latest)));
  return latest;
}

// Without ticks, true time may have moved on to anywhere by now.
Time TrueTime::earliest() {
  const Time earliest = epsilon_ ? choose_time(Time::tick(std::max(0, now() - *epsilon_)),
                                               Time::tick(now() + error(fast_)))
                                 : choose_time(Time());
  if (!epsilon_ && !fast_) passed_ = later(passed_, earliest);
  if (narrating())
    say("TT.now() = {}", interval(concrete(earliest), std::max(true_time(), concrete(earliest))));
  return earliest;
}

void TrueTime::wait_past(Time time) {
  if (epsilon_) {
    require(now() + error(fast_) > time.code());
  } else if (!fast_) {
    passed_ = later(passed_, time);
  }
  if (narrating() && time != Time()) {
    draw({"wait", concrete(time), concrete(time)});
    say("TT.now() = [{0}, {0}] has passed {1}", std::max(true_time(), concrete(time) + 1), time);
  }
}

}  // namespace tsafe
