#include "checker/explore/declarations.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "checker/explore/model_error.h"

namespace tsafe {
namespace {

thread_local Declarations* current = nullptr;

}  // namespace

void model_error(const char* message) { throw ModelError(message); }

Declarations& declaring() {
  if (current == nullptr) {
    model_error("declare variables, options and properties in the model's constructor");
  }
  return *current;
}

DeclarationScope::DeclarationScope(Declarations& declarations) { current = &declarations; }
DeclarationScope::~DeclarationScope() { current = nullptr; }

std::vector<int> Declarations::property_order() const {
  std::vector<int> numbers(properties.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  std::stable_sort(numbers.begin(), numbers.end(),
                   [&](int a, int b) { return properties[a].kind < properties[b].kind; });
  return numbers;
}

void Declarations::add_nodes(const IdKind& kind, int count) {
  for (const auto& [known, known_count] : node_counts) {
    if (known != &kind) continue;
    if (known_count == count) return;
    throw ModelError(
        fmt::format("'{}' nodes are counted as both {} and {}", kind.noun, known_count, count));
  }
  node_counts.emplace_back(&kind, count);
}

int Declarations::node_count(const IdKind* kind) const {
  for (const auto& [known, count] : node_counts) {
    if (known == kind) return count;
  }
  return 0;
}

}  // namespace tsafe
