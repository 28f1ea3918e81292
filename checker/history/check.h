// The history checker's entry points.
#pragma once

#include "checker/history/decider.h"
#include "checker/history/judgement.h"
#include "checker/history/subject.h"
#include "checker/progress.h"

namespace tsafe {

Judgement check(const Subject& subject, const Budget& budget, Progress& progress,
                Tuning tuning = {});

// A violation means only that the evidence is wrong.
Judgement verify(const Subject& subject, const Evidence& evidence, const Budget& budget);

}  // namespace tsafe
