// Wraps binders and their kernels.
#include "engine/functions/strings/text_binders.h"
#include "common/text/ascii.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/nested/lists.h"

namespace stoa {
namespace {
using Text = std::string_view;

Vector inLowerCase(Units units, const Vector& values) {
  if (values.isConstant()) return Vector::constant(inLowerCase(units, values.values()), values.size());
  if (values.type() == PhysicalType::List) return withElements(values, inLowerCase(units, elementsOf(values)));
  if (values.type() != PhysicalType::String) return values;
  return buildStrings(values.size(), [&](size_t row, std::string& out) {
    if (units.utf8) return appendEachInLowerCase(values.data<Text>()[row], out);
    out = toLowerAscii(values.data<Text>()[row]);
  });
}
}  // namespace

Vector buildStrings(size_t rows, const std::function<void(size_t row, std::string& out)>& write) {
  return detail::Output<std::string&>::fill({}, rows, write);
}

FunctionBinder keepingWidth(Signature signature) {
  return [signature = std::move(signature)](Call& call) {
    BoundFunction function = signature(call);
    function.result = call.type(0);
    return function;
  };
}

FunctionBinder ignoringCase(Units units, FunctionBinder binder) {
  return [units, binder = std::move(binder)](Call& call) {
    auto function = std::get<BoundFunction>(binder(call));
    function.kernel = [units, kernel = std::move(function.kernel)](Vectors arguments, size_t rows) {
      std::vector<Vector> lowered;
      for (const Vector& argument : arguments) lowered.push_back(inLowerCase(units, argument));
      return kernel(lowered, rows);
    };
    return function;
  };
}

void addFourForms(FunctionRegistry& registry, Text name, Text help, const std::function<FunctionBinder(Units)>& make) {
  const std::string base(name);
  registry.add(base, help, make(kBytes));
  registry.add(base + "UTF8", base + ", counting code points.", make(kCodePoints));
  registry.add(base + "CaseInsensitive", base + ", ignoring the case of ASCII letters.",
               ignoringCase(kBytes, make(kBytes)));
  registry.add(base + "CaseInsensitiveUTF8", base + "UTF8, ignoring case.",
               ignoringCase(kCodePoints, make(kCodePoints)));
}
}  // namespace stoa
