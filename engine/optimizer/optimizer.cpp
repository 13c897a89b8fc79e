// The order in which the rules run.
#include "engine/optimizer/optimizer.h"
#include "engine/context/context.h"
#include "engine/optimizer/rules.h"

namespace stoa {
namespace {
/// Rules add projections and leave unused columns freely; mergeProjections and pruneColumns tidy up after them.
constexpr Rule* kRules[] = {
    pruneColumns,  // First, so that no other rule pays for the columns of a `SELECT *` that nobody reads.
    pushDownPredicates, pushConditionsIntoUnions,
    orderJoins,         relaxOrder,
    mergeProjections,   splitShiftedSums,
    simplifyCounts,     dropDependentKeys,
    pushDownLimits,     pushLimitsIntoUnions,
    limitGroups,        mergeProjections,
    deferProjections,   pruneColumns,
    mergeProjections,   answerFromMetadata,
    fetchLate,          readLengths,
    mergeProjections,   filterByJoinKeys,
    readInOrder,        hintGrouping,
};
}  // namespace

void optimize(Plan& plan, const Context& context) {
  if (!context.settings()->query_plan_enable_optimizations) return;
  for (Rule* rule : kRules) rule(plan, context);
}
}  // namespace stoa
