// Tells a run in words, with concrete times. It takes two passes, because a timestamp's number
// depends on the steps that follow it.
#pragma once

#include <optional>

#include "checker/explore/concrete_times.h"
#include "checker/explore/walker.h"
#include "traces/trace.h"

namespace tsafe {

class Narrator {
 public:
  Narrator(const Blueprint& blueprint, const Run& run);

  // If a property is given, it must fail in the last state, and the trace says why.
  Trace tell(std::optional<int> property = {});

  [[nodiscard]] const Declarations& model() const { return walker_.model(); }
  // Makes the model's variables show the state after this many steps, with concrete times.
  void show(std::size_t steps);

 private:
  TraceStep tell_step(std::size_t step);
  [[nodiscard]] std::optional<Heard> sending_of(const Cell& message, const std::string& label,
                                                std::size_t before) const;
  std::string explain(const Property& property);
  std::string since(const std::function<bool()>& condition);
  [[nodiscard]] bool in_ticks() const { return model().time_in_ticks; }
  [[nodiscard]] int passed(std::size_t steps) const;
  [[nodiscard]] std::optional<int> time_of(std::size_t step) const;

  Walker walker_;
  const Run& run_;
  std::optional<Field> clock_;
  std::vector<State> states_;
  ConcreteTimes times_;
  Narration narration_;
};

}  // namespace tsafe
