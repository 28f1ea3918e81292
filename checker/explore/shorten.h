#pragma once

#include "checker/budget.h"
#include "checker/explore/walker.h"

namespace tsafe {

// A shorter and plainer run that ends in a failure of the same property. It need not be the
// shortest. A limit ends the work, and leaves the best run so far.
Run shortened(Walker& walker, Run run, int property, const Budget& budget);

}  // namespace tsafe
