#include "models/store/clients.h"

namespace tsafe {
namespace {

Stage stage_of(const WriterState& writer) {
  using enum WriterPhase;
  if (writer.phase == Committed) return Stage::Succeeded;
  // Its locks may have gone between two reads, so only one is sure to be right by itself.
  if (writer.phase == Reading && writer.answered().size() == 1) return Stage::CouldStop;
  return writer.phase == Idle      ? Stage::Idle
         : writer.phase == Aborted ? Stage::Failed
                                   : Stage::Waiting;
}

Stage stage_of(const ReaderState& reader) {
  if (reader.answered().empty()) return reader.idle() ? Stage::Idle : Stage::Waiting;
  return reader.unread.empty() ? Stage::Succeeded : Stage::CouldStop;
}

}  // namespace

Clients::Clients(All<Writer> writers, All<Reader> readers, All<Key> keys)
    : writer("writer", writers, writers, keys),
      reader("reader", readers, writers, keys),
      known_("known", writers) {
  always("snapshot-read", "A read at t returns the newest version up to t, later commits included",
         [this] { return all(reader.ids(), [&](Reader r) { return sees_snapshot(r); }); });
  always("no-fractured-read", "A reader that sees one write of a transaction misses no other",
         [this] { return all(reader.ids(), [&](Reader r) { return sees_whole_writes(r); }); });
  always("external-consistency",
         "A transaction comes after every writer that was acknowledged or seen before it began",
         [this] {
           return all(writer.ids(), [&](Writer w) { return follows_real_time(w); }) &&
                  all(reader.ids(), [&](Reader r) {
                    return all(reader[r].follows, [&](Writer w) { return comes_after(r, w); });
                  });
         });
  always("serializability",
         "A committed writer read the versions just below its timestamp, and versions never tie",
         [this] { return writers_are_serializable(); });
  for (const Writer w : writers)
    client(
        w, [this, w] { return stage_of(writer[w]); },
        [this, w] {
          ClientRecord record = record_of(writer[w], w);
          if (writer[w].committed()) record.commit_ts = writer[w].timestamp;
          return record;
        });
  for (const Reader r : readers)
    client(
        r, [this, r] { return stage_of(reader[r]); },
        [this, r] {
          ClientRecord record = record_of(reader[r], Writer());
          record.read_ts = reader[r].timestamp;
          return record;
        });
}

// As rw-register. A writer writes its own number.
ClientRecord Clients::record_of(const Reads& client, Writer self) const {
  const auto value = [](Writer w) { return w ? std::to_string(w.index() + 1) : "null"; };
  ClientRecord record{"txn", "[", "["};
  const auto add = [&](const char* verb, Key key, Writer asked, Writer told) {
    const char* const comma = record.input == "[" ? "" : ",";
    record.input += sentence(R"({}["{}","{}",{}])", comma, verb, key, value(asked));
    record.output += sentence(R"({}["{}","{}",{}])", comma, verb, key, value(told));
  };
  for (const Key key : client.answered().empty() ? client.reads.get() : client.answered())
    add("r", key, Writer(), client.saw[key]);
  for (const Key key : self ? writer[self].writes.get() : Keys()) add("w", key, self, self);
  record.input += "]";
  record.output += "]";
  return record;
}

void Clients::forget_what_is_judged() {
  const auto is_open = [&](Writer w) {
    return !writer[w].committed() && writer[w].phase != WriterPhase::Aborted;
  };
  if (!any(writer.ids(), [&](Writer w) { return writer[w].phase == WriterPhase::Idle; }) &&
      !any(reader.ids(), [&](Reader r) { return reader[r].idle(); }))
    known_.reset();
  for (const Writer w : writer.ids()) {
    if (writer[w].committed() && follows_real_time(w)) writer[w].follows.reset();
  }
  for (const Reader r : reader.ids()) {
    ReaderState& self = reader[r];
    for (const Writer w : self.follows) {
      if (!writer[w].writes.get().meets(self.unread) && comes_after(r, w)) self.follows -= w;
    }
    // With no commit to come, one that has finished becomes one that read at the origin.
    if (self.idle() || !self.unread.empty() || !self.follows.empty() ||
        any(writer.ids(), is_open) || !sees_snapshot(r) || !sees_whole_writes(r))
      continue;
    for (const Key key : self.reads) self.saw[key].reset();
    self.reads = Key(0);
    self.timestamp.reset();
  }
}

Version<Writer> Clients::true_version(Key key, Time at) const {
  Snapshot<Writer> snapshot{at};
  for (const Writer w : writer.ids()) {
    if (writer[w].committed() && writer[w].writes.has(key)) snapshot.consider(version_by(w));
  }
  return snapshot.newest;
}

bool Clients::sees_snapshot(Reader r) const {
  for (const Key key : reader[r].answered()) {
    const Version seen = version_by(reader[r].saw[key]);
    const Version due = true_version(key, reader[r].timestamp);
    if (seen.time == due.time) continue;
    return broken("{} read {} at timestamp {} and got {}, but that snapshot holds {}.", r, key,
                  reader[r].timestamp, seen, due);
  }
  return true;
}

bool Clients::sees_whole_writes(Reader r) const {
  for (const Key key : reader[r].answered()) {
    const Writer w = reader[r].saw[key];
    if (!w) continue;
    for (const Key other : reader[r].answered() & writer[w].writes) {
      if (version_by(reader[r].saw[other]).time >= writer[w].timestamp) continue;
      return broken("{} saw {}'s write of {}, but not its write of {}.", r, w, key, other);
    }
  }
  return true;
}

std::string Clients::became_known(Writer w) const {
  const std::string known = when([&] { return known_.has(w); });
  const auto acknowledged = [&] { return writer[w].phase == WriterPhase::Committed; };
  const bool by_client = acknowledged() && when(acknowledged) == known;
  return sentence("{} was {} at {}", w, by_client ? "acknowledged" : "seen", known);
}

bool Clients::follows_real_time(Writer x) const {
  if (!writer[x].committed()) return true;
  for (const Writer w : writer[x].follows) {
    if (writer[w].timestamp < writer[x].timestamp) continue;
    return broken("{}, before {} began at {}, yet {}'s timestamp {} is not above {}'s {}.",
                  became_known(w), x, when([&] { return writer[x].phase != WriterPhase::Idle; }), x,
                  writer[x].timestamp, w, writer[w].timestamp);
  }
  return true;
}

bool Clients::comes_after(Reader r, Writer w) const {
  for (const Key key : reader[r].answered() & writer[w].writes) {
    if (version_by(reader[r].saw[key]).time >= writer[w].timestamp) continue;
    return broken("{}, before {} began at {}, yet {} did not see its write of {}.", became_known(w),
                  r, when([&] { return !reader[r].idle(); }), r, key);
  }
  return true;
}

bool Clients::writers_are_serializable() const {
  for (const Writer w : writer.ids()) {
    const WriterState& self = writer[w];
    if (!self.committed()) continue;
    for (const Key key : self.reads) {
      const Version seen = version_by(self.saw[key]);
      const Version due = true_version(key, just_before(self.timestamp));
      if (seen.time == due.time) continue;
      return broken("{} read {} and got {}, but committed at timestamp {}, after {}.", w, key, seen,
                    self.timestamp, due);
    }
    for (const Writer other : All<Writer>(w.index())) {
      const Keys shared = self.writes.get() & writer[other].writes;
      if (shared.empty() || writer[other].timestamp != self.timestamp) continue;
      return broken("{} and {} both wrote {} at timestamp {}.", other, w, shared, self.timestamp);
    }
  }
  return true;
}

}  // namespace tsafe
