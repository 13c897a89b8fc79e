// The families of scalar functions. Each is one file, which defines the function named here.
#pragma once

// clang-format off
#define STOA_FUNCTION_FAMILIES(M) \
  M(registerArithmetic) \
  M(registerArrayJoin) \
  M(registerArraySummaries) \
  M(registerArrays) \
  M(registerBits) \
  M(registerCasts) \
  M(registerClockAndZones) \
  M(registerComparisons) \
  M(registerConditionals) \
  M(registerDateArithmetic) \
  M(registerDateFormatting) \
  M(registerDateParsing) \
  M(registerDateParts) \
  M(registerDateRounding) \
  M(registerDivision) \
  M(registerExtremes) \
  M(registerHigherOrder) \
  M(registerIntrospection) \
  M(registerLike) \
  M(registerLogic) \
  M(registerLookups) \
  M(registerMaths) \
  M(registerMembership) \
  M(registerMiscellany) \
  M(registerNumberText) \
  M(registerRegexFunctions) \
  M(registerRounding) \
  M(registerStringSearch) \
  M(registerStrings) \
  M(registerSubstrings) \
  M(registerTuples)
// clang-format on

namespace stoa {
class FunctionRegistry;

#define STOA_DECLARE_FAMILY(name) void name(FunctionRegistry& registry);
STOA_FUNCTION_FAMILIES(STOA_DECLARE_FAMILY)
#undef STOA_DECLARE_FAMILY
}  // namespace stoa
