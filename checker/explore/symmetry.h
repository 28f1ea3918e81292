// Maps every state to one representative of those that differ from it only by renaming
// interchangeable nodes. It is exact: two states get the same representative if and only if they
// are such renamings of each other.
//
// Nodes are sorted by a signature of their variables. Usually that settles it, because nodes that
// tie are twins: swapping them changes nothing. Otherwise signatures take in those of related
// nodes, and if ties still remain, each tied node is tried first in turn and the least result wins.
// (This is individualisation and refinement, as in graph canonisation.)
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "checker/explore/layout.h"

namespace tsafe {

class Symmetry {
 public:
  Symmetry(const Declarations& model, const Layout& layout);

  [[nodiscard]] bool applies() const { return !pieces_.empty(); }
  void canonicalise(Word* state);

 private:
  static constexpr int kMostOwners = 4;

  // Nodes of all kinds are numbered together, kind after kind.
  struct Movable {
    Field field;
    int owner_count = 0;
    std::array<int, kMostOwners> owners{};
    std::array<int, kMostOwners> strides{};
    int base = 0;         // Its image lies at base + the sum of stride * renamed owner.
    int first_held = -1;  // The number of the first node of the kind that it holds, if any.
    Word salt = 0;        // The same for all images of a piece.
  };

  // Nodes in order. A run of nodes that nothing has told apart yet is a cell; a node's colour is
  // the position at which its cell starts.
  struct Partition {
    std::vector<int> order;
    std::vector<int> colour;
  };
  struct Span {
    int begin = 0;
    int end = 0;
  };

  void add_family(std::vector<const Piece*> family, const Declarations& model);
  void sign(const Partition& partition);
  bool split(Partition& partition);
  Span refine(Partition& partition);
  Span first_open_cell(const Partition& partition);
  bool twins(int a, int b);
  State first_leaf(Partition partition);
  State least_leaf(Partition partition);
  static Partition singled_out(Partition partition, Span cell, int position);

  [[nodiscard]] int image_of(const Movable& piece, const std::vector<int>& renaming) const;
  [[nodiscard]] std::uint32_t renamed_value(int piece, const std::vector<int>& renaming) const;
  void read(const Word* state);
  void write(const std::vector<int>& order, Word* state);

  std::vector<Movable> pieces_;
  std::vector<std::vector<int>> touching_;  // By node, the pieces that renaming it can affect.
  std::vector<std::pair<const IdKind*, int>> first_nodes_;
  Partition by_kind_;
  State fixed_bits_;

  // Scratch.
  const Word* state_ = nullptr;
  std::vector<std::uint32_t> values_;
  std::vector<Word> signatures_;
  std::vector<int> identity_;
  std::vector<int> renaming_;
  Partition partition_;
};

}  // namespace tsafe
