#include "checker/explore/layout.h"

#include <algorithm>
#include <bit>
#include <map>
#include <set>
#include <utility>

#include "checker/explore/model_error.h"

namespace tsafe {
namespace {

constexpr int kMostPieceBits = 32;

int bits_of(const Variable& variable) {
  return static_cast<int>(std::bit_width(variable.domain.max));
}

std::uint32_t mask_of(int bits) { return static_cast<std::uint32_t>((Word{1} << bits) - 1); }

struct Draft {
  Piece piece;
  std::vector<Variable*> variables;
  int bits = 0;
};

// Nodes of a kind declare the same variables in the same order, so they get the same pieces.
std::vector<Draft> group_by_owners(Declarations& model) {
  const auto alone = [&](const IdKind* nodes) { return model.node_count(nodes) < 2; };
  std::vector<Draft> drafts;
  std::map<std::vector<std::pair<const IdKind*, int>>, std::size_t> latest;
  for (Variable& variable : model.variables) {
    Piece piece{.owners = variable.owners,
                .holds = alone(variable.domain.nodes) ? nullptr : variable.domain.nodes};
    std::erase_if(piece.owners, [&](const Coordinate& owner) { return alone(owner.nodes); });
    std::vector<std::pair<const IdKind*, int>> key;
    for (const auto& [nodes, index] : piece.owners) key.emplace_back(nodes, index);

    const auto [entry, first] = latest.try_emplace(key, drafts.size());
    const auto joins = [&](const Draft& draft) {
      return !key.empty() && piece.holds == nullptr && draft.piece.holds == nullptr &&
             draft.bits + bits_of(variable) <= kMostPieceBits;
    };
    if (first || !joins(drafts[entry->second])) {
      piece.ordinal = first ? 0 : drafts[entry->second].piece.ordinal + 1;
      entry->second = drafts.size();
      drafts.push_back({.piece = piece});
    }
    drafts[entry->second].variables.push_back(&variable);
    drafts[entry->second].bits += bits_of(variable);
  }
  return drafts;
}

void reject_repeated_names(const Declarations& model) {
  std::set<std::string_view> names;
  for (const Variable& variable : model.variables) {
    if (!names.insert(variable.name).second) throw ModelError(variable.name + " is declared twice");
  }
}

}  // namespace

Layout::Layout(Declarations& model) {
  reject_repeated_names(model);
  std::vector<Draft> drafts = group_by_owners(model);
  std::stable_sort(drafts.begin(), drafts.end(),
                   [](const Draft& a, const Draft& b) { return a.bits > b.bits; });

  // First fit, widest first. No piece straddles two words.
  std::vector<int> used{0};
  std::size_t word = 0;
  int previous_bits = 0;
  for (Draft& draft : drafts) {
    if (draft.bits != std::exchange(previous_bits, draft.bits)) word = 0;
    while (used[word] + draft.bits > kWordBits) {
      if (++word == used.size()) used.push_back(0);
    }
    const auto next_field = [&](int field_bits) {
      return Field{static_cast<std::uint32_t>(word), field_bits == 0 ? 0U : used[word] * 1U,
                   mask_of(field_bits)};
    };
    draft.piece.field = next_field(draft.bits);
    for (Variable* const variable : draft.variables) {
      variable->field = next_field(bits_of(*variable));
      used[word] += bits_of(*variable);
    }
    bits += draft.bits;
    pieces.push_back(draft.piece);
  }
  width = used.size();
}

}  // namespace tsafe
