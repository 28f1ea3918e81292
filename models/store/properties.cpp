// The properties that look inside the shards. Those about what clients saw are in clients.cpp.
#include "models/store/store.h"

namespace tsafe {

void Store::declare_properties() {
  always("atomicity", "No shard commits a transaction that another aborts, or promised and forgot",
         [this] { return all(writers, [&](Writer w) { return atomic(w); }); });
  always("durability", "An acknowledged commit survives at every shard that it touched",
         [this] { return all(writers, [&](Writer w) { return durable(w); }); });
}

bool Store::atomic(Writer w) const {
  if (!clients.writer[w].committed()) return true;
  for (const Shard at : shards) {
    const Entry known = status(at, w);
    if (known == Entry::Abort) return broken("{} committed, but {} aborted it.", w, at);
    const bool promised =
        at == coordinator_of(w) ? mail[w].commit.sent() : mail[w].votes[at].sent();
    if (promised && known == Entry::None && !shard[at].memory.locks.holds_any(w)) {
      return broken("{} committed on the word of {}, which has neither a lock nor a record of it.",
                    w, at);
    }
  }
  return true;
}

bool Store::durable(Writer w) const {
  if (clients.writer[w].phase != WriterPhase::Committed) return true;
  const bool decided = status(coordinator_of(w), w) == Entry::Commit;
  for (const Shard at : shards) {
    const Entry known = status(at, w);
    if (!takes_part(at, w) || known == Entry::Commit || (known == Entry::Prepare && decided))
      continue;
    return broken("{} was acknowledged at {}, but {} has lost it.", w,
                  when([&] { return clients.writer[w].phase == WriterPhase::Committed; }), at);
  }
  return true;
}

}  // namespace tsafe
