// Everything that a model can be built from.
#pragma once

#include "checker/explore/model.h"
#include "models/parts/faults.h"
#include "models/parts/group.h"
#include "models/parts/locks.h"
#include "models/parts/log.h"
#include "models/parts/network.h"
#include "models/parts/replicated_log.h"
#include "models/parts/true_time.h"
#include "models/parts/versions.h"
