// The properties that look inside the shards. Those about what clients saw are in clients.cpp.
#include "models/store/store.h"

namespace tsafe {

void Store::declare_properties() {
  always("atomicity", "No shard commits a transaction that another aborts, or promised and forgot",
         [this] { return all(writers, [&](Writer w) { return atomic(w); }); });
  always("durability", "An acknowledged commit survives at every shard that it touched",
         [this] { return all(writers, [&](Writer w) { return durable(w); }); });
  always_eventually("reads-finish", "Every reader is answered",
                    [this] { return all(readers, [&](Reader r) { return finished(r); }); });
  always_eventually("writes-finish", "Every writer commits or aborts, and unlocks",
                    [this] { return all(writers, [&](Writer w) { return finished(w); }); });
  reachable("read-waits-on-prepare", "Only a prepared transaction holds a reader back",
            readers.size() > 0 && spans_shards(), [this] {
              return any(readers, [&](Reader r) {
                return any(shards,
                           [&](Shard at) { return waiting_at(at, r) && held_by_prepare(r, at); });
              });
            });
}

bool Store::finished(Reader r) const {
  const Keys unread = clients.reader[r].unread;
  if (unread.empty() || !narrating()) return unread.empty();
  const Key key = *unread.begin();
  const Group& group = shard[shard_of(key)].group;
  return broken("{} waits for ever to read {}: {}.", r, key,
                group.alive() ? why_unread(r, key) : group.trouble());
}

bool Store::finished(Writer w) const {
  const WriterPhase phase = clients.writer[w].phase;
  if (phase == WriterPhase::Reading || phase == WriterPhase::Committing) {
    return narrating() && broken("{} waits for ever for an answer{}.", w, obstacle(w));
  }
  return all(shards, [&](Shard at) {
    if (status(at, w) != Entry::Prepare && !shard[at].memory.locks.holds_any(w)) return true;
    return narrating() && broken("{} waits for ever to unlock {}'s keys{}.", at, w, obstacle(w));
  });
}

std::string Store::obstacle(Writer w) const {
  const Shard dead =
      first(shards, [&](Shard at) { return takes_part(at, w) && !shard[at].group.alive(); });
  return dead ? sentence(": {}", shard[dead].group.trouble()) : "";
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
