// The built-in models.
#pragma once

#include <vector>

#include "checker/explore/model.h"

namespace tsafe {

ModelType two_phase();
ModelType spanner();

inline std::vector<ModelType> built_in_models() { return {two_phase(), spanner()}; }

}  // namespace tsafe
