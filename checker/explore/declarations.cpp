#include "checker/explore/declarations.h"

#include <fmt/format.h>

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

void reject_name(const std::string& what, const std::string& name,
                 const std::vector<std::string>& choices) {
  throw InputError(choices.empty() ? fmt::format("unknown {} '{}'; there are none", what, name)
                                   : fmt::format("unknown {} '{}'; choose from {}", what, name,
                                                 fmt::join(choices, ", ")));
}

}  // namespace tsafe
