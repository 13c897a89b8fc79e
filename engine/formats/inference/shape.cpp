// Arrays become Arrays, objects named Tuples, and whatever is mixed a String that holds its JSON.
#include "engine/formats/inference/shape.h"
#include "common/error.h"

namespace stoa {
namespace {
constexpr size_t kMaxColumns = 10'000;
constexpr size_t kMaxTupleFields = 200;
constexpr size_t kMaxDepth = 12;
}  // namespace

Shape& Shape::field(std::string_view name) {
  if (const auto found = positions_.find(name); found != positions_.end()) return *fields_[found->second].shape;
  if (depth_ == 0 && fields_.size() == kMaxColumns) {
    throw Error(ErrorCode::TOO_MANY_COLUMNS, "The data has more than {} columns. Are its keys values?", kMaxColumns);
  }
  memory_.resize(memory_.bytes() + sizeof(Shape) + 2 * (sizeof(Field) + name.size()));
  positions_.emplace(name, fields_.size());
  return *fields_.emplace_back(Field{std::string(name), std::make_unique<Shape>(depth_ + 1)}).shape;
}

Shape& Shape::element() {
  if (!element_) {
    memory_.resize(memory_.bytes() + sizeof(Shape));
    element_ = std::make_unique<Shape>(depth_ + 1);
  }
  return *element_;
}

void Shape::limit() {
  is_opaque_ |= depth_ >= kMaxDepth || (depth_ > 0 && (fields_.size() > kMaxTupleFields || positions_.contains("")));
  if (!is_opaque_) return;
  fields_.clear();
  positions_.clear();
  element_.reset();
  memory_.resize(0);
}

void Shape::observeFields(const Block& block, std::span<const std::string> names, const TimeZone& zone) {
  objects_ += block.rows;
  for (size_t index = 0; index < names.size(); ++index) {
    Shape& column = field(names[index]);
    const auto* texts = block.columns[index].data<std::string_view>();
    const UInt8* nulls = block.columns[index].nulls();
    for (size_t row = 0; row < block.rows; ++row) {
      if (nulls && nulls[row]) continue;
      ++column.values_;
      if (column.scalars_.isOpen()) column.scalars_.observe(texts[row], zone);
    }
  }
}

void Shape::merge(Shape later) {
  values_ += later.values_;
  objects_ += later.objects_;
  arrays_ += later.arrays_;
  elements_ += later.elements_;
  is_opaque_ |= later.is_opaque_;
  scalars_.merge(later.scalars_);
  if (later.element_) element().merge(std::move(*later.element_));
  for (Field& other : later.fields_) field(other.name).merge(std::move(*other.shape));
  if (objects_ + arrays_ > 0) limit();
}

Evidence::Verdict Shape::verdict(UInt64 places, Spelling spelling) const {
  if (!is_opaque_ && arrays_ > 0 && arrays_ == values_) {
    return {DataType::array(element_ ? element_->verdict(elements_, {'.'}).type : TypeId::String)};
  }
  if (!fields_.empty() && objects_ == values_) {
    std::vector<DataType> types;
    std::vector<std::string> names;
    for (const auto& [name, shape] : fields_) {
      types.push_back(shape->verdict(places, {'.'}).type);
      names.push_back(name);
    }
    return {DataType::tuple(std::move(types), std::move(names))};
  }
  Evidence::Verdict verdict;
  if (objects_ + arrays_ == 0) {
    verdict = scalars_.verdict(spelling);
  } else if (is_opaque_ || objects_ < values_) {
    verdict.remark = "its JSON has no one shape";
  }
  // A column with no value yet is likely to lack some later too.
  if (values_ < places || places == 0) verdict.type = verdict.type.withNullable();
  return verdict;
}
}  // namespace stoa
