// Data versioned by commit timestamp. A value is known by the transaction that wrote it.
#pragma once

#include <string>

#include "checker/explore/model.h"

namespace tsafe {

template <class Txn>
struct Version {
  Txn writer;  // Nobody, for the initial value.
  Time time;

  [[nodiscard]] std::string name() const {
    return writer ? sentence("{}'s value (timestamp {})", writer, time) : "the initial value";
  }
};

// Of the versions of one key that it is shown, keeps the one that a read at `at` must return.
template <class Txn>
struct Snapshot {
  Time at;
  Version<Txn> newest;

  void consider(Version<Txn> version) {
    if (version.time <= at && version.time >= newest.time) newest = version;
  }
};

}  // namespace tsafe
