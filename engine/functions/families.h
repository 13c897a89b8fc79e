// The families of scalar functions. Each is one file, which defines the function named here.
// Its category is the heading under which system.functions and the function reference list its functions.
#pragma once

// clang-format off
#define STOA_FUNCTION_FAMILIES(M) \
  M(registerArithmetic, "Arithmetic") \
  M(registerArrayJoin, "Arrays") \
  M(registerArrayMaths, "Arrays") \
  M(registerArrayOrder, "Arrays") \
  M(registerArrayPositions, "Arrays") \
  M(registerArraySets, "Arrays") \
  M(registerArraySummaries, "Arrays") \
  M(registerArrays, "Arrays") \
  M(registerBaseEncodings, "Encodings") \
  M(registerBits, "Bits") \
  M(registerBuckets, "Rounding") \
  M(registerCasts, "Type conversion") \
  M(registerClockAndZones, "Dates and times") \
  M(registerComparisons, "Comparison") \
  M(registerConditionals, "Conditionals") \
  M(registerDateDifferences, "Dates and times") \
  M(registerDateFormatting, "Dates and times") \
  M(registerDateMaking, "Dates and times") \
  M(registerDateParsing, "Dates and times") \
  M(registerDateParts, "Dates and times") \
  M(registerDateRounding, "Dates and times") \
  M(registerDateShifts, "Dates and times") \
  M(registerDecimalFunctions, "Arithmetic") \
  M(registerDefaultTests, "Conditionals") \
  M(registerDigests, "Hashes") \
  M(registerDigits, "Encodings") \
  M(registerDistances, "Strings") \
  M(registerDivision, "Arithmetic") \
  M(registerExtremes, "Conditionals") \
  M(registerHigherOrder, "Arrays") \
  M(registerIntervals, "Dates and times") \
  M(registerIntrospection, "Introspection") \
  M(registerIpAddresses, "IP addresses") \
  M(registerJsonExtraction, "JSON") \
  M(registerJsonPath, "JSON") \
  M(registerKeyValuePairs, "Maps") \
  M(registerLike, "String search") \
  M(registerLogic, "Logic") \
  M(registerLookups, "Arrays") \
  M(registerMaps, "Maps") \
  M(registerMarkup, "Encodings") \
  M(registerMaths, "Maths") \
  M(registerMembership, "Comparison") \
  M(registerMiscellany, "Other") \
  M(registerMultiSearch, "String search") \
  M(registerQueryShapes, "Formatting") \
  M(registerRandom, "Random numbers") \
  M(registerReadable, "Formatting") \
  M(registerRegexFunctions, "String search") \
  M(registerReinterpret, "Type conversion") \
  M(registerReplacing, "Strings") \
  M(registerRounding, "Rounding") \
  M(registerServerFacts, "Other") \
  M(registerSimpleJson, "JSON") \
  M(registerSplitting, "Strings") \
  M(registerStringSearch, "String search") \
  M(registerStrings, "Strings") \
  M(registerSubstrings, "Strings") \
  M(registerTemplates, "Formatting") \
  M(registerTimeSteps, "Dates and times") \
  M(registerToType, "Type conversion") \
  M(registerTupleArithmetic, "Tuples") \
  M(registerTuples, "Tuples") \
  M(registerUnicode, "Strings") \
  M(registerUrlHosts, "URLs") \
  M(registerUrlPaths, "URLs") \
  M(registerUuids, "UUIDs") \
  M(registerValueHashes, "Hashes")
// clang-format on

namespace stoa {
class FunctionRegistry;

#define STOA_DECLARE_FAMILY(name, category) void name(FunctionRegistry& registry);
STOA_FUNCTION_FAMILIES(STOA_DECLARE_FAMILY)
#undef STOA_DECLARE_FAMILY
}  // namespace stoa
