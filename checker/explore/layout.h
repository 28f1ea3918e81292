// Places a model's variables in the words of a state.
#pragma once

#include <cstddef>
#include <vector>

#include "checker/explore/declarations.h"

namespace tsafe {

// Neighbouring variables with the same owners, which symmetry moves as one. A variable that holds
// a node is a piece of its own.
struct Piece {
  Field field;
  std::vector<Coordinate> owners;
  const IdKind* holds = nullptr;
  int ordinal = 0;  // Among the pieces with these owners.
};

struct Layout {
  // Sets each variable's field.
  explicit Layout(Declarations& model);

  std::size_t width = 1;  // In words.
  std::size_t bits = 0;
  std::vector<Piece> pieces;
};

}  // namespace tsafe
