#include "checker/explore/instance.h"

#include <algorithm>

namespace tsafe {
namespace {

// A step may add a new timestamp for each variable before the old ones are dropped.
void size_timestamps(Declarations& model) {
  const auto is_time = [](const Variable& variable) { return variable.domain.time; };
  if (model.time_codes == 0) {
    const auto count = std::count_if(model.variables.begin(), model.variables.end(), is_time);
    model.time_codes = std::min(Timeline::kMostCodes, 2 * static_cast<int>(count) + 2);
  }
  for (Variable& variable : model.variables) {
    if (!is_time(variable)) continue;
    variable.domain.max = model.time_codes - 1;
    if (variable.initial > (model.time_in_ticks ? variable.domain.max : 0)) {
      throw ModelError(variable.name + " must start at the origin");
    }
  }
}

}  // namespace

std::unique_ptr<Model> Instance::construct(const Blueprint& blueprint) {
  declarations_.settings = blueprint.settings;
  running = &stepper_;
  const DeclarationScope scope(declarations_);
  auto model = blueprint.type.make();
  for (const auto& option : blueprint.settings.options) {
    require_known("option", option.first, names_of(declarations_.options));
  }
  for (const std::string& bug : blueprint.settings.bugs) {
    require_known("bug", bug, names_of(declarations_.bugs));
  }
  size_timestamps(declarations_);
  return model;
}

Instance::Instance(const Blueprint& blueprint)
    : model_(construct(blueprint)),
      layout_(declarations_),
      symmetry_(declarations_, layout_),
      uses_symmetry_(blueprint.reductions.symmetry && symmetry_.applies()),
      forgets_(blueprint.reductions.forgetting && declarations_.forget) {
  std::vector<Field> timestamps;
  for (const Variable& variable : declarations_.variables) {
    if (variable.domain.time) timestamps.push_back(variable.field);
  }
  stepper_.timeline.configure(timestamps, declarations_.time_codes, declarations_.time_in_ticks);
  stepper_.resize(width());
  if (forgets_) stepper_.forget_with(declarations_.forget);
  for (const Variable& variable : declarations_.variables) variable.cell->bind(stepper_.state());
}

State Instance::initial_state() const {
  State state(width());
  for (const Variable& variable : declarations_.variables) {
    variable.field.set(state.data(), static_cast<std::uint32_t>(variable.initial));
  }
  return state;
}

void Instance::canonicalise(std::span<Word> states) {
  if (!uses_symmetry_) return;
  for (std::size_t at = 0; at < states.size(); at += width()) symmetry_.canonicalise(&states[at]);
}

std::vector<State> Instance::successors(const State& state) {
  stepper_.clear();
  expand(state.data());
  const std::span<Word> words = stepper_.successors();
  canonicalise(words);
  std::vector<State> states;
  for (std::size_t at = 0; at < words.size(); at += width()) {
    states.emplace_back(&words[at], &words[at] + width());
  }
  stepper_.clear();
  return states;
}

State Instance::representative(State state) {
  if (forgets_) {
    load(state.data());
    declarations_.forget();
    if (stepper_.timeline.renumbers()) stepper_.timeline.renumber(state.data(), stepper_.state());
    stepper_.timeline.end_step();
    std::copy_n(stepper_.state(), width(), state.begin());
  }
  canonicalise(state);
  return state;
}

bool Instance::holds(const std::function<bool()>& test, const State& state) {
  load(state.data());
  return test();
}

std::vector<std::string> Instance::values(const State& state) {
  load(state.data());
  std::vector<std::string> values;
  for (const Variable& variable : declarations_.variables) {
    values.push_back(variable.domain.show(variable.field.get(state.data())));
  }
  return values;
}

}  // namespace tsafe
