// Reads several tables as one, for the Merge engine and the table function merge().
#include "engine/scan/merge_reader.h"
#include <algorithm>
#include "common/types/supertype.h"
#include "engine/binder/table_lookup.h"
#include "engine/context/context.h"
#include "engine/expressions/evaluator.h"
#include "engine/pipeline/pipeline.h"
#include "engine/pipeline/wrapped_morsels.h"

namespace stoa {
namespace {
constexpr std::string_view kTableColumn = "_table";

/// One table's scan, and what turns its blocks into those that were asked for.
struct Branch {
  std::shared_ptr<Source> source;
  Evaluator outputs;
};

class MergeSource final : public Source {
 public:
  explicit MergeSource(std::vector<Branch> branches) : branches_(std::move(branches)) {}
  std::string name() const override { return "Merge"; }

  size_t start() override {
    size_t lanes = 0;
    for (const Branch& branch : branches_) lanes = std::max(lanes, branch.source->start());
    return std::max(lanes, branches_.size());
  }

  Next nextMorsel(const Waker& wake) override {
    for (; current_ < branches_.size(); ++current_) {
      Next next = branches_[current_].source->nextMorsel(wake);
      const auto convert = [&outputs = branches_[current_].outputs](Block& block) { block = outputs.evaluate(block); };
      if (next.morsel) return {changeBlocks(std::move(next.morsel), convert)};
      if (next.blocked) return next;
    }
    return {};
  }

 private:
  const std::vector<Branch> branches_;
  size_t current_ = 0;
};

class MergeReader final : public TableReader {
 public:
  struct Member {
    std::string name;
    std::shared_ptr<const TableReader> reader;
  };

  MergeReader(std::string name, Schema columns, std::vector<Member> members, FunctionContext functions)
      : name_(std::move(name)),
        schema_(std::move(columns)),
        real_columns_(schema_.size()),
        members_(std::move(members)),
        functions_(std::move(functions)) {
    schema_.push_back({std::string(kTableColumn), DataType(TypeId::String).withLowCardinality()});
  }

  std::string name() const override { return name_; }
  const Schema& schema() const override { return schema_; }
  size_t virtualColumnCount() const override { return schema_.size() - real_columns_; }
  bool supportsPushdown() const override { return true; }
  bool supportsFetch() const override { return false; }

  std::shared_ptr<Source> scan(const ScanRequest& request) const override {
    std::vector<Branch> branches;
    for (const Member& member : members_) {
      const std::optional<Translation> own = translate(request, member);
      if (!own) continue;
      std::vector<ColumnId> layout;
      for (size_t i = 0; i < own->request.output_count; ++i) layout.push_back(own->request.columns[i].id);
      branches.push_back({member.reader->scan(own->request), Evaluator(own->outputs, layout)});
    }
    return std::make_shared<MergeSource>(std::move(branches));
  }

  std::optional<UInt64> rowCount() const override {
    UInt64 total = 0;
    for (const Member& member : members_) {
      const std::optional<UInt64> rows = member.reader->rowCount();
      if (!rows) return std::nullopt;
      total += *rows;
    }
    return total;
  }

  std::vector<std::string> explainIndexes(const ScanRequest& request) const override {
    std::vector<std::string> lines;
    for (const Member& member : members_) {
      const std::optional<Translation> own = translate(request, member);
      lines.push_back(fmt::format("Table {}{}", member.reader->name(), own ? "" : ": skipped"));
      if (!own) continue;
      for (const std::string& line : member.reader->explainIndexes(own->request)) lines.push_back("  " + line);
    }
    return lines;
  }

 private:
  struct Translation {
    ScanRequest request;
    std::vector<ExpressionPtr> outputs;
  };

  /// Nothing if a filter rules the table out. The columns that the table has keep their ids.
  std::optional<Translation> translate(const ScanRequest& request, const Member& member) const {
    Translation own{request};
    own.request.columns.clear();
    own.request.output_count = 0;
    own.request.filters.clear();
    own.request.threshold = nullptr;
    std::vector<ExpressionPtr> values;
    for (size_t i = 0; i < request.columns.size(); ++i) {
      values.push_back(valueOf(request.columns[i], member, own.request.columns));
      if (i >= request.output_count) continue;
      own.outputs.push_back(values.back());
      own.request.output_count = own.request.columns.size();
      if (i == request.threshold_column && values.back()->isColumn()) {
        own.request.threshold = request.threshold;
        own.request.threshold_column = own.request.columns.size() - 1;
      }
    }
    const auto replace = [&](const ExpressionPtr& part) -> ExpressionPtr {
      if (!part->isColumn()) return nullptr;
      return values[std::ranges::find(request.columns, part->column, &ScanColumn::id) - request.columns.begin()];
    };
    for (const ExpressionPtr& filter : request.filters) {
      const ExpressionPtr translated = rewrite(filter, replace);
      if (!translated->isConstant()) {
        own.request.filters.push_back(translated);
      } else if (translated->value.isNull() || translated->value == Value(0)) {
        return std::nullopt;
      }
    }
    return own;
  }

  /// The wanted column over the member's own, which is added to `scanned` if there is one.
  ExpressionPtr valueOf(ScanColumn wanted, const Member& member, std::vector<ScanColumn>& scanned) const {
    const auto& [name, type] = schema_[wanted.index];
    const Schema& own = member.reader->schema();
    const auto found = std::ranges::find(own, name, &NamedType::name);
    const bool wants_lengths = wanted.content == ScanColumn::Content::Lengths;
    const DataType length_type = DataType(TypeId::UInt64).withNullable(type.isNullable());
    ExpressionPtr value;
    if (wanted.index >= real_columns_) {
      value = makeConstant(Value(member.name), type);
    } else if (found == own.end()) {
      value = makeConstant(type.defaultValue(), type);
    } else if (found->type == type) {
      scanned.push_back({wanted.id, static_cast<size_t>(found - own.begin()), wanted.content});
      return makeColumn(wanted.id, name, wants_lengths ? length_type : type);
    } else {
      scanned.push_back({wanted.id, static_cast<size_t>(found - own.begin())});
      value = makeCast(makeColumn(wanted.id, name, found->type), type, functions_);
    }
    return wants_lengths ? makeCast(makeCall("length", {value}, functions_), length_type, functions_) : value;
  }

  const std::string name_;
  Schema schema_;
  const size_t real_columns_;
  const std::vector<Member> members_;
  const FunctionContext functions_;
};
}  // namespace

std::shared_ptr<TableReader> makeMergeReader(std::string name, Schema columns, std::span<const TablePtr> tables,
                                             const Context& context, bool final) {
  std::vector<MergeReader::Member> members;
  for (const TablePtr& table : tables) {
    if (table->definition().engine == kMergeEngine) {
      throw Error(ErrorCode::NOT_IMPLEMENTED, "Merge over another Merge table, {}, is not implemented",
                  table->fullName());
    }
    members.push_back({table->name(), openTable(*table, context, final)});
  }
  return std::make_shared<MergeReader>(std::move(name), std::move(columns), std::move(members),
                                       context.functionContext());
}

std::shared_ptr<TableReader> openMerge(std::span<const ExpressionPtr> arguments, const Context& context) {
  const TablePattern pattern = TablePattern::fromArguments(arguments, context.functionContext());
  const std::vector<TablePtr> tables = pattern.findTables(context);
  if (tables.empty()) {
    throw Error(ErrorCode::CANNOT_EXTRACT_TABLE_STRUCTURE, "No table of {} matches merge's pattern {}",
                pattern.database, pattern.expression);
  }
  Schema columns;
  for (const TablePtr& table : tables) {
    for (const ColumnDescription& column : table->definition().columns) {
      if (column.kind == ColumnKind::Ephemeral) continue;
      const auto known = std::ranges::find(columns, column.name, &NamedType::name);
      if (known == columns.end()) {
        columns.push_back({column.name, column.type});
      } else if (known->type != column.type) {
        known->type = supertype(std::vector{known->type, column.type});
      }
    }
  }
  return makeMergeReader("merge", std::move(columns), tables, context, false);
}
}  // namespace stoa
