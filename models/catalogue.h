// The built-in models.
#pragma once

#include <vector>

#include "checker/explore/model.h"

namespace tsafe {

ModelType one_phase_commit();
ModelType two_phase_commit();
ModelType three_phase_commit();
ModelType two_phase();
ModelType paxos_commit();
ModelType tso();
ModelType spanner();

inline std::vector<ModelType> built_in_models() {
  return {one_phase_commit(), two_phase_commit(), three_phase_commit(),
          two_phase(),        paxos_commit(),     tso(),
          spanner()};
}

}  // namespace tsafe
