// What the store's clients asked and saw, and the properties that judge it against what really
// happened. Nothing here knows how the store works, or which bug is on.
#pragma once

#include "checker/explore/model.h"
#include "models/parts/locks.h"
#include "models/parts/versions.h"

namespace tsafe {

// Writers are numbered in the order in which they begin, which is also their age for wound-wait.
using Writer = Id<"writer">;
using Reader = Node<"reader">;

// What either kind of client reads.
struct Reads {
  Reads(All<Writer> writers, All<Key> keys)
      : reads("reads", keys),
        unread("unread", keys),
        saw("saw", keys, writers),
        follows("follows", writers) {}

  [[nodiscard]] Keys answered() const { return reads.get() - unread; }

  SetVar<Key> reads;
  SetVar<Key> unread;
  Array<Key, Var<Writer>> saw;  // Whose value each read returned.
  SetVar<Writer> follows;       // Those that were acknowledged or seen before it began.
};

enum class WriterPhase { Idle, Reading, Committing, Committed, Aborted };

struct WriterState : Reads {
  WriterState(All<Writer> writers, All<Key> keys) : Reads(writers, keys), writes("writes", keys) {}

  [[nodiscard]] bool committed() const { return timestamp != Time(); }

  Var<WriterPhase> phase{"phase"};  // As the client knows it.
  SetVar<Key> writes;
  Var<Time> timestamp{"timestamp"};  // Set as the store commits it, whoever knows.
};

struct ReaderState : Reads {
  using Reads::Reads;

  [[nodiscard]] bool idle() const { return reads.empty(); }

  Var<Time> timestamp{"timestamp"};
};

class Clients {
 public:
  Clients(All<Writer> writers, All<Reader> readers, All<Key> keys);

  void begin(Reads& client, Keys keys) {
    client.reads = keys;
    client.unread = keys;
    client.follows = known_;
  }
  void answer(Reads& client, Key key, Writer version) {
    client.unread -= key;
    client.saw[key] = version;
    if (version) known_ |= version;
  }
  void acknowledge(Writer w) {
    writer[w].phase = WriterPhase::Committed;
    known_ |= w;
  }

  // Clears what has passed the properties for good.
  void forget_what_is_judged();

  Array<Writer, WriterState> writer;
  Array<Reader, ReaderState> reader;

 private:
  [[nodiscard]] bool sees_snapshot(Reader r) const;
  [[nodiscard]] bool sees_whole_writes(Reader r) const;
  [[nodiscard]] bool follows_real_time(Writer x) const;
  [[nodiscard]] bool comes_after(Reader r, Writer w) const;
  [[nodiscard]] bool writers_are_serializable() const;

  [[nodiscard]] Version<Writer> version_by(Writer w) const {
    return {w, w ? writer[w].timestamp.get() : Time()};
  }
  [[nodiscard]] Version<Writer> true_version(Key key, Time at) const;
  [[nodiscard]] std::string became_known(Writer w) const;
  [[nodiscard]] ClientRecord record_of(const Reads& client, Writer self) const;

  SetVar<Writer> known_;  // Acknowledged to its client, or seen by another.
};

}  // namespace tsafe
