#include "checker/explore/model.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tsafe {
namespace {

int declare(const PropertyInfo& info, std::function<bool()> test,
            std::function<bool()> trigger = {}) {
  auto& properties = declaring().properties;
  if (properties.size() == Declarations::kMostProperties) {
    model_error("a model may have at most 64 properties");
  }
  for (const Property& other : properties) {
    if (other.name == info.name) throw ModelError(fmt::format("{} is declared twice", info.name));
  }
  properties.push_back({info, std::move(test), std::move(trigger)});
  return static_cast<int>(properties.size()) - 1;
}

}  // namespace

std::string when(const std::function<bool()>& condition) {
  return narrating() && running->narration->since ? running->narration->since(condition) : "";
}

void detail::note_received(const Cell& message, const char* label) {
  running->narration->notes.received.emplace_back(&message, label);
}

void detail::note_told(Actor actor, const char* label) {
  running->narration->notes.told.push_back({actor.name(), label});
}

void draw(Span span) { running->narration->notes.spans.push_back(std::move(span)); }

void always(const char* name, const char* meaning, std::function<bool()> holds) {
  declare({name, meaning, PropertyKind::Always}, std::move(holds));
}

void reachable(const char* name, const char* meaning, bool applies, std::function<bool()> holds) {
  declare({name, meaning, PropertyKind::Reachable, applies}, std::move(holds));
}

void eventually(const char* name, const char* meaning, std::function<bool()> goal) {
  declare({name, meaning, PropertyKind::Liveness}, std::move(goal));
}

void leads_to(const char* name, const char* meaning, std::function<bool()> trigger,
              std::function<bool()> goal) {
  declare({name, meaning, PropertyKind::Liveness}, std::move(goal), std::move(trigger));
}

Milestone::Milestone(const char* name, const char* meaning, bool applies)
    : property_(declare({name, meaning, PropertyKind::Reachable, applies}, {})) {}

void forget(std::function<void()> reset) {
  std::function<void()>& all = declaring().forget;
  if (all) {
    reset = [earlier = std::move(all), reset = std::move(reset)] {
      earlier();
      reset();
    };
  }
  all = std::move(reset);
}

// One more code for the origin, and one for a timestamp that a step adds before it drops another.
void timestamps_at_most(int count) {
  declaring().time_codes = std::min(count + 2, Timeline::kMostCodes);
}

void timestamps_in_ticks(int last, const std::string& bound) {
  if (last >= Timeline::kMostCodes) model_error("an integer clock has at most 254 ticks");
  declaring().time_codes = last + 1;
  declaring().time_in_ticks = true;
  declaring().bound = bound;
}

void true_time_follows(const Var<Time>& passed) { declaring().clock = &passed; }

}  // namespace tsafe
