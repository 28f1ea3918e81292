// A server lends a lock for a limited time, so that a client which dies cannot keep it.
#pragma once

#include <tsafe/model.h>

namespace example {

using namespace tsafe;
using Tenant = Node<"client">;

struct LeaseLock : Model {
  static constexpr auto kName = "lease";
  static constexpr auto kSummary = "A lock that expires, on clocks that err";

  All<Tenant> clients{option("clients", "Contenders for the lock", 2, {1, 8})};
  bool hopeful = bug("trusts-earliest", "A client writes if its lease may still be running");
  TrueTime clock;

  Array<Tenant, Message> request{"request", clients};
  Array<Tenant, MessageOf<Time>> grant{"grant", clients, "expiry"};
  Var<Time> busy_until{"busy_until"};  // The server's memory.
  Var<Tenant> owner{"owner", clients};
  Var<Tenant> intruder{"intruder", clients};  // Only the property reads these two.

  LeaseLock() {
    always("exclusion", "Only the latest owner writes", [this] {
      return !intruder.get() || broken("{} wrote after the lock had gone to {}.", intruder, owner);
    });
    always_eventually("progress", "Whoever asks gets the lock", [this] {
      return all(clients, [&](Tenant c) { return !request[c].sent() || grant[c].sent(); });
    });
  }

  void steps() override {
    clock.steps();
    for (const Tenant c : clients) {
      may("ask", c, !request[c].sent(), [&] {
        say("asks for the lock");
        request[c].send();
      });
      step("grant", "server", request[c].sent() && !grant[c].sent(), [&] {
        request[c].receive();
        clock.wait_past(busy_until);
        busy_until = clock.latest();
        say("lends the lock to {} until {}", c, busy_until);
        marks(busy_until, "the end of {}'s lease", c);
        grant[c].send(busy_until);
        owner = c;
      });
      may("write", c, grant[c].sent(), [&] {
        grant[c].receive();
        const Time now = hopeful ? clock.earliest() : clock.latest();
        require(now < grant[c].value);
        say("trusts its lease, and writes");
        wrote.reach();
        if (owner != c) intruder = c;
      });
    }
  }

  Milestone wrote{"write", "Some client gets to write", true};
};

}  // namespace example
