// Finds the values of a binary file that their column would round, which an import must not do silently.
#pragma once
#include "engine/formats/input/input_format.h"
#include "engine/formats/input/typed/value_fitting.h"

namespace stoa {
/// The first value that the column would cut short. `sent` must fit it otherwise. As in text, a float or a DateTime
/// may be near, which only goes to the file's notes.
std::optional<Misfit> findLostDigits(const SentValues& sent, const NamedType& column, const InputFile& file);
}  // namespace stoa
