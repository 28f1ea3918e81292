#include "checker/explore/symmetry.h"

#include <algorithm>
#include <map>

#include "checker/explore/model_error.h"

namespace tsafe {

Symmetry::Symmetry(const Declarations& model, const Layout& layout)
    : fixed_bits_(layout.width, ~Word{0}) {
  for (const auto& [kind, count] : model.node_counts) {
    if (count < 2) continue;
    const auto first = static_cast<int>(identity_.size());
    first_nodes_.emplace_back(kind, first);
    for (int i = 0; i < count; ++i) {
      identity_.push_back(first + i);
      by_kind_.colour.push_back(first);
    }
  }
  by_kind_.order = renaming_ = identity_;
  touching_.resize(identity_.size());
  signatures_.resize(identity_.size());

  // A family is a piece and all its images. They are taken in the layout's order, never in that of
  // addresses, so that every run of the program picks the same representatives.
  std::vector<std::vector<const Piece*>> families;
  std::map<std::pair<std::vector<const IdKind*>, int>, std::size_t> family_of;
  for (const Piece& piece : layout.pieces) {
    if (piece.owners.empty() && piece.holds == nullptr) continue;
    std::vector<const IdKind*> kinds;
    for (const Coordinate& owner : piece.owners) kinds.push_back(owner.nodes);
    const auto [entry, added] = family_of.try_emplace({kinds, piece.ordinal}, families.size());
    if (added) families.emplace_back();
    families[entry->second].push_back(&piece);
  }
  for (const auto& family : families) add_family(family, model);
  values_.resize(pieces_.size());
}

void Symmetry::add_family(std::vector<const Piece*> family, const Declarations& model) {
  const auto first_node = [&](const IdKind* kind) {
    return std::find_if(first_nodes_.begin(), first_nodes_.end(),
                        [&](const auto& entry) { return entry.first == kind; })
        ->second;
  };
  const Piece& sample = *family.front();
  if (sample.owners.size() > kMostOwners) model_error("arrays over Nodes nest at most four deep");

  const auto start = static_cast<int>(pieces_.size());
  Movable shared{.owner_count = static_cast<int>(sample.owners.size()),
                 .base = start,
                 .first_held = sample.holds == nullptr ? -1 : first_node(sample.holds),
                 .salt = scramble(start + 1)};
  int images = 1;
  for (int i = 0; i < shared.owner_count; ++i) {
    shared.strides[i] = images;
    shared.base -= images * first_node(sample.owners[i].nodes);
    images *= model.node_count(sample.owners[i].nodes);
  }
  const bool alike = std::all_of(family.begin(), family.end(), [&](const Piece* piece) {
    return piece->field.mask == sample.field.mask && piece->holds == sample.holds;
  });
  if (!alike || images != std::ssize(family)) {
    model_error("interchangeable nodes must all declare the same variables");
  }

  pieces_.resize(start + images);
  for (const Piece* const piece : family) {
    Movable movable = shared;
    movable.field = piece->field;
    for (int i = 0; i < shared.owner_count; ++i) {
      movable.owners[i] = first_node(piece->owners[i].nodes) + piece->owners[i].index;
    }
    const int number = image_of(movable, identity_);
    pieces_[number] = movable;
    movable.field.set(fixed_bits_.data(), 0);
    for (int i = 0; i < shared.owner_count; ++i) touching_[movable.owners[i]].push_back(number);
    for (int i = 0; i < model.node_count(sample.holds); ++i) {
      touching_[shared.first_held + i].push_back(number);
    }
  }
}

int Symmetry::image_of(const Movable& piece, const std::vector<int>& renaming) const {
  int image = piece.base;
  for (int i = 0; i < piece.owner_count; ++i) image += piece.strides[i] * renaming[piece.owners[i]];
  return image;
}

std::uint32_t Symmetry::renamed_value(int piece, const std::vector<int>& renaming) const {
  const int first = pieces_[piece].first_held;
  const std::uint32_t value = values_[piece];
  return first < 0 || value == 0 ? value : renaming[first + value - 1] - first + 1;
}

void Symmetry::read(const Word* state) {
  state_ = state;
  for (std::size_t i = 0; i < pieces_.size(); ++i) values_[i] = pieces_[i].field.get(state);
}

void Symmetry::write(const std::vector<int>& order, Word* state) {
  for (int position = 0; position < std::ssize(order); ++position) {
    renaming_[order[position]] = position;
  }
  for (std::size_t i = 0; i < fixed_bits_.size(); ++i) state[i] = state_[i] & fixed_bits_[i];
  for (int i = 0; i < std::ssize(pieces_); ++i) {
    const Field& image = pieces_[image_of(pieces_[i], renaming_)].field;
    state[image.word] |= Word{renamed_value(i, renaming_)} << image.shift;
  }
}

// A signature depends on no node's number, only on colours. If two collide, that costs time only.
void Symmetry::sign(const Partition& partition) {
  std::fill(signatures_.begin(), signatures_.end(), 0);
  for (std::size_t i = 0; i < pieces_.size(); ++i) {
    const Movable& piece = pieces_[i];
    const bool holds_node = piece.first_held >= 0 && values_[i] != 0;
    const int held = holds_node ? piece.first_held + static_cast<int>(values_[i]) - 1 : -1;
    Word hash = piece.salt + (holds_node ? partition.colour[held] + 1 : values_[i]);
    for (int k = 0; k < piece.owner_count; ++k) {
      const int owner = piece.owners[k];
      hash = std::rotl(hash, 41) + 2 * Word(partition.colour[owner]) + (owner == held ? 1 : 0);
    }
    hash = scramble(hash);
    for (int k = 0; k < piece.owner_count; ++k) signatures_[piece.owners[k]] += std::rotl(hash, k);
    if (holds_node) signatures_[held] += std::rotl(hash, kMostOwners);
  }
}

// Sorts each cell by signature, and splits it where they differ. Insertion sort suits a successor
// of a representative, which is nearly sorted.
bool Symmetry::split(Partition& partition) {
  auto& [order, colour] = partition;
  for (int i = 1; i < std::ssize(order); ++i) {
    const int node = order[i];
    int at = i;
    for (; at > colour[node] && signatures_[order[at - 1]] > signatures_[node]; --at) {
      order[at] = order[at - 1];
    }
    order[at] = node;
  }
  bool finer = false;
  for (int i = 1; i < std::ssize(order); ++i) {
    const int node = order[i];
    if (colour[node] == i) continue;
    const bool differs = signatures_[node] != signatures_[order[i - 1]];
    colour[node] = differs ? i : colour[order[i - 1]];
    finer |= differs;
  }
  return finer;
}

// A swap is its own inverse, so the pieces of one of the two nodes tell all.
bool Symmetry::twins(int a, int b) {
  std::swap(identity_[a], identity_[b]);
  const bool unchanged = std::all_of(touching_[a].begin(), touching_[a].end(), [&](int piece) {
    return values_[image_of(pieces_[piece], identity_)] == renamed_value(piece, identity_);
  });
  std::swap(identity_[a], identity_[b]);
  return unchanged;
}

// The first cell in which the order of the nodes matters, or an empty span.
Symmetry::Span Symmetry::first_open_cell(const Partition& partition) {
  const auto& [order, colour] = partition;
  for (int i = 1; i < std::ssize(order); ++i) {
    const int begin = colour[order[i]];
    if (begin == i || twins(order[i - 1], order[i])) continue;
    while (i < std::ssize(order) && colour[order[i]] == begin) ++i;
    return {begin, i};
  }
  return {};
}

Symmetry::Span Symmetry::refine(Partition& partition) {
  for (;;) {
    sign(partition);
    const bool finer = split(partition);
    const Span open = first_open_cell(partition);
    if (open.end == 0 || !finer) return open;
  }
}

Symmetry::Partition Symmetry::singled_out(Partition partition, Span cell, int position) {
  std::swap(partition.order[cell.begin], partition.order[position]);
  for (int i = cell.begin + 1; i < cell.end; ++i) {
    partition.colour[partition.order[i]] = cell.begin + 1;
  }
  return partition;
}

State Symmetry::first_leaf(Partition partition) {
  for (Span cell = refine(partition); cell.end != 0; cell = refine(partition)) {
    partition = singled_out(partition, cell, cell.begin);
  }
  State leaf(fixed_bits_.size());
  write(partition.order, leaf.data());
  return leaf;
}

// Two branches that share a leaf are renamings of each other, so one of them is enough.
State Symmetry::least_leaf(Partition partition) {
  const Span cell = refine(partition);
  if (cell.end == 0) return first_leaf(partition);
  std::vector<State> seen;
  State least;
  for (int position = cell.begin; position < cell.end; ++position) {
    const Partition branch = singled_out(partition, cell, position);
    const State sample = first_leaf(branch);
    if (std::find(seen.begin(), seen.end(), sample) != seen.end()) continue;
    seen.push_back(sample);
    const State leaf = least_leaf(branch);
    if (least.empty() || leaf < least) least = leaf;
  }
  return least;
}

void Symmetry::canonicalise(Word* state) {
  read(state);
  partition_ = by_kind_;
  if (refine(partition_).end != 0) {
    const State least = least_leaf(partition_);
    std::copy(least.begin(), least.end(), state);
  } else if (partition_.order != identity_) {
    write(partition_.order, state);
  }
}

}  // namespace tsafe
