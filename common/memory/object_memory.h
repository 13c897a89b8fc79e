// What the program's `new` and `delete` do, so that standard containers and libraries cannot get round the budgets.
#pragma once
#include <cstddef>

namespace stoa {
/// An allocation of some megabytes is charged to the current budget, as a Buffer is, and can fail in the same way.
/// Smaller ones only count toward the ceiling of the process. Needs jemalloc.
void* allocateObject(size_t bytes);
void freeObject(void* object) noexcept;
void freeObject(void* object, size_t bytes) noexcept;
}  // namespace stoa
