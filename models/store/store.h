// A sharded, replicated, multi-version store, with two-phase locking and two-phase commit. A
// subclass supplies the timestamps, and says when a snapshot may be read. Rule numbers are those
// of docs/spanner.md.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "checker/explore/model.h"
#include "models/parts/faults.h"
#include "models/parts/group.h"
#include "models/parts/locks.h"
#include "models/parts/log.h"
#include "models/parts/network.h"
#include "models/store/clients.h"

namespace tsafe {

using Shard = Id<"shard", Naming::FromZero>;

class Store : public Model {
 public:
  Store();
  void steps() override;

 protected:
  // A leader's memory of one writer.
  struct Handling {
    Var<bool> coordinating{"coordinating"};
    Var<Time> stamp{"stamp"};  // What the coordinator has towards the commit timestamp.
    Var<Entry> unlogged{"unlogged"};
  };
  struct Memory {
    Memory(All<Writer> writers, All<Key> keys) : locks(writers, keys), writer("writer", writers) {}

    LockTable<Writer> locks;
    Array<Writer, Handling> writer;
  };
  struct ShardState {
    ShardState(Shard self, const Store& store);

    Keys keys;
    Log<Writer, TimedRecord<Writer>> log;
    Group group;  // A record is chosen once appended; a replica's prefix is what it has applied.
    Resettable<Memory> memory;
    Var<bool> failed_over{"failed_over"};
  };
  // The messages of one writer's commit.
  struct Mail {
    explicit Mail(All<Shard> shards)
        : request("request", "coordinator", shards), votes("votes", shards) {}

    struct Vote : MessageOf<Time> {
      Vote() : MessageOf("yes", "time") {}
    };
    MessageOf<Shard> request;
    Array<Shard, Vote> votes;
    MessageOf<Time> commit{"commit", "time"};
    Message abort{"abort"};
  };
  // The part of a log that a replica has applied.
  struct Applied {
    int length;
    int hole = -1;
  };
  enum class CommitWait { None, AnswerOnly, Full };

  // What a source of timestamps decides.

  virtual Time prepare_timestamp(Shard /*at*/) { return {}; }
  virtual void on_request(Writer /*w*/) {}
  [[nodiscard]] virtual bool has_timestamp(Writer /*w*/) const { return true; }
  virtual Time commit_timestamp(Writer w) = 0;
  [[nodiscard]] virtual CommitWait commit_wait() const { return CommitWait::None; }
  virtual void wait_out(Time /*timestamp*/) {}
  virtual void on_commit_learned(Shard /*at*/, Time /*timestamp*/) {}
  virtual void on_locks_lost(Shard /*at*/, Writer /*w*/) {}
  // Whether the coarse form may take a coordinator's locks as it commits, and a failover at once.
  [[nodiscard]] virtual bool locks_at_commit() const { return false; }
  [[nodiscard]] virtual bool fails_over_at_once() const { return coarse && faults.kills == 0; }
  virtual void on_leader_lost(Shard /*at*/) {}
  virtual void on_takeover(Shard /*at*/, Follower /*old_leader*/) {}
  [[nodiscard]] virtual bool held_by_prepare(Reader r, Shard at) const = 0;
  [[nodiscard]] virtual std::string why_unread(Reader r, Key key) const = 0;

  // What it builds on.

  [[nodiscard]] Shard shard_of(Key key) const { return Shard(key.index() % shards.size()); }
  [[nodiscard]] Shard coordinator_of(Writer w) const { return mail[w].request.value; }
  [[nodiscard]] bool spans_shards() const { return shards.size() > 1 && keys.size() > 1; }
  // The latest that the shard's log, or else its leader's memory, says of the writer.
  [[nodiscard]] Entry status(Shard at, Writer w) const;
  [[nodiscard]] bool all_voted(Writer w) const;
  [[nodiscard]] bool locked(Shard at, Writer w) const;
  [[nodiscard]] bool waiting_at(Shard at, Reader r) const {
    return shard[at].keys.meets(clients.reader[r].unread);
  }
  [[nodiscard]] bool takes_part(Shard at, Writer w) const;
  // A decision that is not logged may be taken again, with another timestamp.
  [[nodiscard]] bool decides_once() const { return !unlogged_decision; }
  // Whether some reader has yet to begin, or to read here.
  [[nodiscard]] bool will_be_read(Shard at) const;
  void begin_reading(Reader r, Keys among);
  void begin_reading(Reader r, Keys among, Time timestamp);
  void begin_stale_reading(Reader r, Time timestamp);
  Version<Writer> serve(Reader r, Key key, Applied applied);

  All<Shard> shards{option("shards", "Paxos groups", 2, {1, 8})};
  All<Key> keys{
      option("keys", "Key k lives on shard k mod shards; `auto` is one a shard", "auto", {1, 16})
          .value_or(shards.size())};
  All<Follower> followers{
      option("replicas", "Of each shard: a leader and its followers", 2, {1, 7}) - 1};
  All<Writer> writers{option("writers", "Read-write transactions", 1, {1, 24})};
  All<Reader> readers{option("readers", "Read-only transactions", 1, {0, 24})};
  Faults faults{1};
  Network<Shard> network{shards};
  bool blind = option("access", "Writers take every read and write set, or only write",
                      {"any", "blind"}) == "blind";
  bool stale_reads = flag("stale-reads", "Readers may also pick any past timestamp");
  bool unreduced = flag("unreduced", "Also take the steps that cannot change what clients see");

  bool coarse = !unreduced && coarsened();

  Clients clients{writers, readers, keys};
  Array<Shard, ShardState> shard{"shard", shards, *this};
  Array<Writer, Mail> mail{"mail", writers, shards};

 private:
  // commit.cpp
  void client_steps(Writer w);
  void request_commit(Writer w);
  void read_steps(Shard at, Writer w);
  void wound_steps(Shard at, Writer w, LockRequest wanted);
  void participant_steps(Shard at, Writer w);
  void coordinator_steps(Shard at, Writer w);
  void receive_request(Shard at, Writer w);
  [[nodiscard]] bool abort_matters(Writer w) const;
  void commit(Shard at, Writer w);
  void answer(Writer w);
  void late_log_steps(Shard at, Writer w);
  [[nodiscard]] bool reads_survived(Shard at, Writer w) const;

  // store.cpp
  void failover_steps(Shard at);
  void recover(Shard at, Follower old_leader);
  void rebuild_locks(Shard at);
  void write_record(Shard at, Entry entry, Writer w, Time time);
  void apply_ready(Shard at);
  void forget_dead_values();
  [[nodiscard]] Version<Writer> version_at(Key key, Time time, Applied applied) const;
  [[nodiscard]] LockRequest needs(Shard at, Writer w) const;

  // properties.cpp
  void declare_properties();
  [[nodiscard]] bool atomic(Writer w) const;
  [[nodiscard]] bool durable(Writer w) const;
  [[nodiscard]] bool finished(Reader r) const;
  [[nodiscard]] bool finished(Writer w) const;
  [[nodiscard]] std::string obstacle(Writer w) const;

  bool no_relock = bug("no-relock", "A successor does not rebuild the locks");
  bool no_lock_check = bug("no-lock-check", "Lost read locks go unnoticed");
  bool unlogged_prepare = bug("unlogged-prepare", "The vote precedes the log");
  bool unlogged_decision = bug("unlogged-decision", "The announcement precedes the log");
  bool participant_timeout = bug("participant-timeout", "A prepared participant aborts alone");

  Milestone acknowledged{"commit", "A writer learns that it has committed", true};
  Milestone cross_shard_commit{"cross-shard-commit", "A participant applies another shard's commit",
                               spans_shards()};
  Milestone wound{"wound", "An older writer takes a younger one's locks", writers.size() > 1};
  Milestone read_after_failover{
      "read-after-failover", "A shard serves a reader after it has changed leader",
      readers.size() > 0 && (faults.crashes > 0 || (faults.kills > 0 && followers.size() > 1))};
};

}  // namespace tsafe
