// The store, with timestamps from one central oracle, as in TiDB. There is no prepare timestamp,
// no commit wait and no safe time: readers go to leaders, and wait for write locks.
#include "models/catalogue.h"
#include "models/store/store.h"

namespace tsafe {
namespace {

class Tso : public Store {
 public:
  Tso() {
    timestamps_at_most(writers.size() * (1 + faults.crashes + faults.kills) + readers.size() + 1);
    // Followers serve no reads here.
    forget([this] {
      for (const Shard at : shards) {
        for (const Follower f : followers) shard[at].group.follower[f].prefix.reset();
      }
    });
  }

  void steps() override {
    Store::steps();
    for (const Writer w : writers) commit_timestamp_step(w);
    for (const Reader r : readers) reader_steps(r);
    oracle.steps("oracle", faults, true, [&] {
      if (oracle_forgets) high_water.reset();
    });
  }

 private:
  Time issue() {
    high_water = choose_time(just_after(high_water));
    return high_water;
  }

  // With all votes in and its own locks held, so that a reader with a later timestamp finds every
  // written key locked.
  void commit_timestamp_step(Writer w) {
    if (!mail[w].request.sent()) return;
    const Shard at = coordinator_of(w);
    Handling& handling = shard[at].memory.writer[w];
    const bool ready = handling.coordinating && locked(at, w) && (early_commit_ts || all_voted(w));
    step("issue-commit-timestamp", "oracle", ready && !has_timestamp(w) && oracle.up(), [&] {
      handling.stamp = issue();
      tells(at, "timestamp");
      say("gives {} timestamp {} for {}", at, handling.stamp, w);
    });
  }

  [[nodiscard]] Time stamp_of(Writer w) const {
    return shard[coordinator_of(w)].memory.writer[w].stamp;
  }
  [[nodiscard]] bool has_timestamp(Writer w) const override { return stamp_of(w) != Time(); }
  Time commit_timestamp(Writer w) override { return stamp_of(w); }
  void on_locks_lost(Shard at, Writer w) override { shard[at].memory.writer[w].stamp.reset(); }

  void reader_steps(Reader r) {
    ReaderState& self = clients.reader[r];
    may("begin-read", r, self.idle(), [&] {
      say("begins, and asks the oracle for a timestamp");
      begin_reading(r, keys);
      asking[r] = true;
    });
    if (stale_reads) {
      may("begin-stale-read", r, self.idle(),
          [&] { begin_stale_reading(r, choose_time(Time(), high_water)); });
    }
    step("issue-read-timestamp", "oracle", asking[r] && oracle.up(), [&] {
      self.timestamp = issue();
      asking[r] = false;
      tells(r, "timestamp");
      say("gives {} timestamp {}", r, self.timestamp);
    });
    for (const Key key : self.unread) {
      const Group& group = shard[shard_of(key)].group;
      step("read-snapshot", group.name, !asking[r] && group.leading() && !write_locker(key),
           [&] { serve(r, key, {group.leader.prefix}); });
    }
  }

  [[nodiscard]] Writer write_locker(Key key) const {
    const LockTable<Writer>& locks = shard[shard_of(key)].memory.locks;
    return first(writers, [&](Writer w) { return locks.blocks(w, {.shared = key}); });
  }

  [[nodiscard]] bool held_by_prepare(Reader r, Shard at) const override {
    return !asking[r] && any(shard[at].keys & clients.reader[r].unread, [&](Key key) {
      return write_locker(key) && status(at, write_locker(key)) == Entry::Prepare;
    });
  }

  [[nodiscard]] std::string why_unread(Reader r, Key key) const override {
    if (asking[r]) return "it needs a timestamp, and the oracle is dead";
    return sentence("{} keeps its write lock", write_locker(key));
  }

  bool early_commit_ts = bug("early-commit-ts", "The commit timestamp is taken before the votes");
  bool oracle_forgets = bug("oracle-forgets", "The oracle does not log its high-water mark");

  Process oracle;
  Var<Time> high_water{"high_water"};  // Logged before each answer.
  Array<Reader, Var<bool>> asking{"asking", readers};
};

}  // namespace

ModelType tso() {
  return model_type<Tso>("tso", "The same store, with a central timestamp oracle");
}

}  // namespace tsafe
