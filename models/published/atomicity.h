// The resource managers of Gray and Lamport's "Consensus on Transaction Commit", and its invariant.
#pragma once

#include "checker/explore/model.h"

namespace tsafe::published {

using Participant = Node<"participant">;

enum class Phase { Working, Prepared, Committed, Aborted };

// Each element of `participants` has a `phase`.
template <class Participants>
void declare_atomicity(const Participants& participants) {
  always("atomicity", "No participant commits while another aborts", [&participants] {
    const auto in = [&](Phase wanted) {
      return first(participants.ids(),
                   [&](Participant p) { return participants[p].phase == wanted; });
    };
    const Participant committed = in(Phase::Committed);
    return !committed || !in(Phase::Aborted) ||
           broken("{} committed, but {} aborted.", committed, in(Phase::Aborted));
  });
}

}  // namespace tsafe::published
