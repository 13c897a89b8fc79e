// Fits values that came with a type of their own to the type of a table's column.
#pragma once
#include <optional>
#include <string>
#include "common/text/text_options.h"
#include "common/types/data_type.h"
#include "common/vectors/vector.h"

namespace stoa {
/// Values as a file has them, which nobody has checked: a date may lie outside the calendar, an Enum's number may have
/// no name, and there may be NULLs whatever the type. The slot of a NULL must be zero or empty, as must a NULL tuple's
/// fields.
struct SentValues {
  DataType type;
  Vector values;
};

struct Misfit {
  size_t row;
  std::string problem;
};

struct Fitted {
  /// No vector if there is a `misfit`.
  Vector values;
  std::optional<Misfit> misfit;
};

/// Unlike CAST, it wraps and clamps nothing, and no number loses its fraction. Times lose what is finer than the type.
/// A number is a date's day or a time's Unix seconds. A NULL that the type cannot hold is its default.
/// Throws TYPE_MISMATCH if the types differ in shape.
Fitted fitValues(const SentValues& sent, const DataType& type, const TextOptions& options);

// The cases of fitValues(), for flat vectors and types without Nullable. The caller puts the NULLs back.

/// Whether both types count something, so that arithmetic leads from one to the other.
bool areCounts(const DataType& from, const DataType& to);
/// Leaves a misfit's `problem` empty.
Fitted fitCounts(const SentValues& sent, const DataType& type, const TextOptions& options);
}  // namespace stoa
