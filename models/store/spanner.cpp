// Spanner, after Corbett et al., OSDI 2012, sections 4.1 and 4.2: the store, with timestamps from
// TrueTime, snapshot reads at any replica, and leader leases. Rule numbers are those of
// docs/spanner.md.
#include "models/catalogue.h"
#include "models/parts/true_time.h"
#include "models/store/store.h"

namespace tsafe {
namespace {

class Spanner : public Store {
 public:
  Spanner() {
    forget([this] { forget_what_readers_no_longer_need(); });
    if (coarse && decides_once()) forget([this] { forget_what_writers_no_longer_need(); });
  }

  void steps() override {
    Store::steps();
    clock.steps();
    for (const Reader r : readers) {
      begin_steps(r);
      for (const Shard at : shards) {
        promise_steps(at, r);
        read_steps(at, r);
      }
    }
    if (coarse) return;
    for (const Shard at : shards) follower_steps(at);
  }

 private:
  // Entries after position `length` get timestamps above `time`.
  struct Promise {
    explicit Promise(Range positions) : length("length", positions) {}

    Var<int> length;
    Var<Time> time{"time"};
  };
  struct Timekeeping {
    Timekeeping(All<Reader> readers, All<Follower> followers, Range positions)
        : promise("promise", readers, positions),
          hole("hole", followers, positions),
          deposed("deposed", followers) {}

    Var<Time> last{"last"};          // The highest timestamp assigned or promised. In memory only.
    Var<Time> lease{"lease"};        // Its end. Logged, and extended only as far as is needed.
    Array<Reader, Promise> promise;  // The heartbeat that this reader's replica will go by.
    Array<Follower, Var<int>> hole;  // Under log-holes, one more than a skipped position.
    Var<Follower> deposed;           // Under deposed-promise, one that thinks that it leads.
  };
  struct SafeTime {
    Time t1;                       // The highest applied timestamp.
    Time prepare = Time::never();  // The lowest unresolved one.
    Time t3;                       // The highest usable promise.
    Time highest_commit;

    [[nodiscard]] bool in_doubt() const { return prepare != Time::never(); }
    [[nodiscard]] Time t2() const { return just_before(prepare); }
  };

  // Read-write transactions.

  Time prepare_timestamp(Shard at) override {
    const Time p = choose_time(just_after(keeping[at].last));
    say("picks prepare timestamp {}", p);
    raise_last(at, p);
    return p;
  }

  void on_request(Writer w) override {
    if (no_start_rule) return;
    say("calls TT.now()");
    shard[coordinator_of(w)].memory.writer[w].stamp = clock.before_latest();
  }

  Time commit_timestamp(Writer w) override {
    const Shard coordinator = coordinator_of(w);
    const Time before_latest = shard[coordinator].memory.writer[w].stamp;
    Time least = just_after(later(before_latest, keeping[coordinator].last));
    for (const Shard at : shards) {
      if (!commit_below_prepare) least = later(least, mail[w].votes[at].value);
    }
    const Time s = choose_time(least);
    if (narrating() && !no_start_rule) say("TT.now() was {}", clock.sampled(before_latest, s));
    raise_last(coordinator, s);
    return s;
  }

  [[nodiscard]] CommitWait commit_wait() const override {
    if (no_commit_wait) return CommitWait::None;
    return ack_only_wait ? CommitWait::AnswerOnly : CommitWait::Full;
  }
  [[nodiscard]] bool locks_at_commit() const override { return coarse; }
  void wait_out(Time timestamp) override { clock.wait_past(timestamp); }
  void on_commit_learned(Shard at, Time timestamp) override { raise_last(at, timestamp); }

  void raise_last(Shard at, Time time) {
    keeping[at].last = later(keeping[at].last, time);
    extend_lease(at, time);
  }
  void extend_lease(Shard at, Time time) { keeping[at].lease = later(keeping[at].lease, time); }

  // Read-only transactions: rules 7 and 8.

  void begin_steps(Reader r) {
    const bool idle = clients.reader[r].idle();
    may("begin-read", r, idle, [&] {
      say("begins");
      begin_reading(r, keys, read_at_earliest ? clock.earliest() : clock.latest());
    });
    if (stale_reads)
      may("begin-stale-read", r, idle, [&] { begin_stale_reading(r, clock.past()); });
    for (const Shard at : shards) {
      const ShardState& self = shard[at];
      const bool led = idle && !self.keys.empty() && self.group.leading();
      may("begin-single-shard-read", r, led && !whole_log(at).in_doubt(), [&] {
        say("begins, and asks {} for its last commit timestamp", at);
        begin_reading(r, self.keys, whole_log(at).highest_commit);
      });
    }
  }

  void read_steps(Shard at, Reader r) {
    if (!waiting_at(at, r)) return;
    const Group& group = shard[at].group;
    if (group.leading()) replica_read_steps(at, Follower(), r);
    if (coarse) return lagging_read_steps(at, r);
    for (const Follower f : followers) {
      if (group.follower[f].up()) replica_read_steps(at, f, r);
    }
  }

  // In the coarse form followers remember nothing: one applies any part of the log as it is read.
  void lagging_read_steps(Shard at, Reader r) {
    const Time t = clients.reader[r].timestamp;
    for (int length = 0; followers.size() > 0 && length <= shard[at].log.length(); ++length) {
      for (const int skipped : All<int>(log_holes && length >= 2 ? 2 : 1)) {
        const Applied applied{length, skipped == 0 ? -1 : length - 2};
        if (!own_clock && t > t_safe(safe_time(at, applied, r))) continue;
        for (const Key key : shard[at].keys& clients.reader[r].unread) {
          step("read-snapshot", at, true, [&] {
            for (const int position : All<int>(length)) {
              if (position != applied.hole) apply(at, position);
            }
            if (own_clock) clock.wait_past(t);
            serve(r, key, applied);
          });
        }
      }
    }
  }

  // At the leader if `f` is nobody.
  void replica_read_steps(Shard at, Follower f, Reader r) {
    const Time t = clients.reader[r].timestamp;
    const Applied applied = applied_by(at, f);
    const SafeTime safe = safe_time(at, applied, r);
    const bool by_clock = own_clock && f;
    const bool ready = by_clock || t <= t_safe(safe);
    for (const Key key : shard[at].keys& clients.reader[r].unread) {
      step("read-snapshot", f ? Actor(at, f) : Actor(at), ready, [&] {
        fair_if(t <= safe.t1 || shard[at].group.leading());
        by_clock ? clock.wait_past(t) : say_safe_time(safe);
        if (serve(r, key, applied).writer && f) follower_read.reach();
      });
    }
  }

  // Safe time: rules 9 and 10.

  // Safe time that ignores promises leaves them nothing to do but hold the leader back.
  void promise_steps(Shard at, Reader r) {
    if (no_heartbeat || highest_commit) return;
    const ShardState& self = shard[at];
    const ReaderState& reader = clients.reader[r];
    Promise& promise = keeping[at].promise[r];
    const bool asked = waiting_at(at, r);
    const bool wanted = asked ? promise.time < reader.timestamp : unprompted && reader.idle();
    const auto make = [&](int length) {
      const Time v = unprompted ? choose_time(just_after(promise.time)) : reader.timestamp.get();
      say("promises that log entries after the first {} get timestamps above {}", length, v);
      fair_if(asked && v >= reader.timestamp);  // Time passes, so heartbeats catch up in the end.
      promise.length = length;
      promise.time = v;
      return v;
    };
    const bool adds_nothing =
        coarse && wanted && !unprompted && reader.timestamp <= whole_log(at).t1;
    step("promise", at, wanted && !adds_nothing && self.group.can_append(), [&] {
      const Time v = make(self.log.length());
      no_t3 ? extend_lease(at, v) : raise_last(at, v);
    });
    const Follower old = keeping[at].deposed;
    if (!old) return;
    may("deposed-promise", {at, old}, wanted && self.group.follower[old].up(), [&] {
      say("still thinks that it leads");
      make(coarse ? choose(self.log.length() + 1) : self.group.follower[old].prefix.get());
    });
  }

  // The reduced model lets a follower lag until a reader is waiting.
  void follower_steps(Shard at) {
    ShardState& self = shard[at];
    const bool wanted = any(readers, [&](Reader r) { return waiting_at(at, r); }) ||
                        (unreduced && will_be_read(at));
    for (const Follower f : followers) {
      Replica& replica = self.group.follower[f];
      Var<int>& hole = keeping[at].hole[f];
      const bool active = wanted && replica.up();
      step("apply", {at, f}, active && (hole != 0 || replica.prefix < self.log.length()), [&] {
        apply(at, hole != 0 ? hole - 1 : replica.prefix.get());
        hole != 0 ? hole.reset() : replica.prefix += 1;
      });
      if (!log_holes) continue;
      may("apply-early", {at, f}, active && hole == 0 && replica.prefix + 1 < self.log.length(),
          [&] {
            say("skips log entry {}, which has not arrived", replica.prefix + 1);
            apply(at, replica.prefix + 1);
            hole = replica.prefix + 1;
            replica.prefix += 2;
          });
    }
  }

  // Rule 5 binds followers too, each by its own clock.
  void apply(Shard at, int position) {
    const auto& record = shard[at].log[position];
    const bool decision = record.entry == Entry::Commit && coordinator_of(record.txn) == at;
    fair_if(shard[at].group.leading());
    if (decision && commit_wait() == CommitWait::Full) clock.wait_past(record.time);
    receives(record.entry, "log entry");
    say("applies log entry {}, the {} of {}", position + 1, record.entry, record.txn);
  }

  [[nodiscard]] Applied applied_by(Shard at, Follower f) const {
    const Group& group = shard[at].group;
    if (!f) return {group.leader.prefix};
    return {group.follower[f].prefix, keeping[at].hole[f] - 1};
  }

  [[nodiscard]] SafeTime safe_time(Shard at, Applied applied) const {
    const auto& log = shard[at].log;
    SafeTime safe;
    Subset<Writer> resolved;
    for (int position = applied.length - 1; position >= 0; --position) {
      if (position == applied.hole) continue;
      const Entry entry = log[position].entry;
      const Writer w = log[position].txn;
      const Time time = log[position].time;
      safe.t1 = later(safe.t1, time);
      if (entry == Entry::Commit) safe.highest_commit = later(safe.highest_commit, time);
      if (is_outcome(entry)) resolved = resolved | w;
      if (!resolved.has(w)) safe.prepare = earlier(safe.prepare, time);
    }
    return safe;
  }

  [[nodiscard]] SafeTime safe_time(Shard at, Applied applied, Reader r) const {
    SafeTime safe = safe_time(at, applied);
    const Promise& promise = keeping[at].promise[r];
    if (no_t1 || promise.length <= applied.length) safe.t3 = promise.time;
    return safe;
  }

  [[nodiscard]] SafeTime whole_log(Shard at) const {
    return safe_time(at, {shard[at].log.length()});
  }

  [[nodiscard]] Time t_safe(const SafeTime& safe) const {
    if (highest_commit) return safe.highest_commit;
    const Time covered = literal_min ? earlier(safe.t1, safe.t3) : later(safe.t1, safe.t3);
    return no_t2 ? covered : earlier(covered, safe.t2());
  }

  [[nodiscard]] std::string described(const SafeTime& safe) const {
    if (highest_commit) return sentence("{}, the highest commit applied", safe.highest_commit);
    const std::string t2 = safe.in_doubt() ? sentence("< {}", safe.prepare) : "= infinity";
    return sentence("t1 = {}, t2 {}, t3 = {}", safe.t1, t2, safe.t3);
  }

  void say_safe_time(const SafeTime& safe) const {
    if (narrating()) say("goes by {}", described(safe));
  }

  [[nodiscard]] std::string why_unread(Reader r, Key key) const override {
    const Shard at = shard_of(key);
    return sentence("safe time stays below its timestamp {} ({})", clients.reader[r].timestamp,
                    described(safe_time(at, applied_by(at, Follower()), r)));
  }

  [[nodiscard]] bool held_by_prepare(Reader r, Shard at) const override {
    const SafeTime safe = safe_time(at, applied_by(at, Follower()), r);
    const Time t = clients.reader[r].timestamp;
    return safe.t2() < t && t <= later(safe.t1, safe.t3);
  }

  // Failover: rule 11.

  [[nodiscard]] bool fails_over_at_once() const override {
    return Store::fails_over_at_once() && !deposed_promise;
  }

  void on_leader_lost(Shard at) override {
    if (unreduced) keeping[at].lease = choose_time(keeping[at].lease);
    keeping[at].last.reset();
  }

  void on_takeover(Shard at, Follower old_leader) override {
    Timekeeping& self = keeping[at];
    if (old_leader) self.hole[old_leader].reset();
    if (deposed_promise) self.deposed = old_leader;
    if (no_lease_wait) {
      say("does not wait for the old lease, which runs to {}", self.lease);
      self.last = whole_log(at).t1;
    } else {
      say("waits out the old lease");
      clock.wait_past(self.lease);
      self.last = self.lease;
    }
  }

  void forget_what_readers_no_longer_need() {
    for (const Shard at : shards) {
      for (const Reader r : readers) {
        if (clients.reader[r].idle() || waiting_at(at, r)) continue;
        keeping[at].promise[r].length.reset();
        keeping[at].promise[r].time.reset();
      }
      if (will_be_read(at) && !coarse) continue;
      for (const Follower f : followers) {
        shard[at].group.follower[f].prefix.reset();
        keeping[at].hole[f].reset();
      }
      if (no_lease_wait || will_be_read(at)) continue;
      auto& log = shard[at].log;
      for (const int position : All<int>(log.length())) {
        if (log[position].entry == Entry::Prepare) log[position].time.reset();
      }
    }
  }

  void forget_what_writers_no_longer_need() {
    const auto will_stamp = [&](Shard at, Writer w) {
      return !mail[w].request.sent() ||
             (takes_part(at, w) && shard[at].log.last_entry(w) == Entry::None);
    };
    const auto will_sample = [&](Writer w) {
      const Shard at = coordinator_of(w);
      return !at || (will_stamp(at, w) &&
                     !(shard[at].memory.writer[w].coordinating && fails_over_at_once()));
    };
    const bool reads_clock = any(writers, will_sample) ||
                             any(readers, [&](Reader r) { return clients.reader[r].idle(); });
    if (!reads_clock) clock.forget();
    for (const Shard at : shards) {
      if (any(writers, [&](Writer w) { return will_stamp(at, w); })) continue;
      keeping[at].last.reset();
      if (!reads_clock || (fails_over_at_once() && faults.crashes_left == 0))
        keeping[at].lease.reset();
    }
  }

  bool no_commit_wait = bug("no-commit-wait", "Nothing waits for a commit timestamp to pass");
  bool ack_only_wait = bug("ack-only-wait", "Only the client's answer waits");
  bool no_start_rule = bug("no-start-rule", "The commit timestamp ignores `latest`");
  bool read_at_earliest = bug("read-at-earliest", "A reader takes `earliest` as its timestamp");
  bool no_t1 = bug("no-t1", "A promise is used before the log is applied as far as it says");
  bool no_t2 = bug("no-t2", "Safe time ignores prepared transactions");
  bool no_t3 = bug("no-t3", "The leader promises without raising `last`");
  bool own_clock = bug("own-clock", "A follower serves once its own clock passes the timestamp");
  bool highest_commit = bug("highest-commit", "Safe time is the highest commit applied");
  bool commit_below_prepare = bug("commit-below-prepare", "The commit timestamp ignores the votes");
  bool no_lease_wait = bug("no-lease-wait", "A successor starts without regard to the old lease");
  bool deposed_promise = bug("deposed-promise", "The old leader keeps promising");
  bool literal_min = bug("literal-min", "Safe time is min(t1, t2, t3)");
  bool no_heartbeat = bug("no-heartbeat", "Leaders make no promises");
  bool log_holes = bug("log-holes", "A follower applies past a missing entry");

  // Promising only what a waiting reader needs loses nothing while snapshots are right. A bug can
  // make an old promise harmful to a reader that begins later.
  bool unprompted = unreduced || any_bug();

  // A writer makes a timestamp at each shard, and picks again after a fault. Unprompted promises,
  // and the leases and waits that they cause, add more.
  TrueTime clock{writers.size() * (shards.size() + faults.crashes + faults.kills) + readers.size() +
                     (unprompted ? (readers.size() + 3) * shards.size() + writers.size() : 0),
                 unreduced};
  Array<Shard, Timekeeping> keeping{"shard", shards, readers, followers,
                                    shard[Shard(0)].log.positions()};

  Milestone follower_read{"follower-read", "A follower serves a value that a writer committed",
                          readers.size() > 0 && followers.size() > 0};
};

}  // namespace

ModelType spanner() {
  return model_type<Spanner>("spanner", "Spanner's transactions and snapshot reads, on TrueTime");
}

}  // namespace tsafe
