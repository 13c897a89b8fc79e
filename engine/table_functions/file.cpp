// Reads files through the importer, one after another, and filters their blocks.
#include "engine/table_functions/file.h"
#include <algorithm>
#include <array>
#include "common/text/ascii.h"
#include "common/text/escaping.h"
#include "common/types/type_parser.h"
#include "engine/catalog/catalog.h"
#include "engine/catalog/merge_tree_view.h"
#include "engine/context/configuration.h"
#include "engine/context/context.h"
#include "engine/context/context_shared_part.h"
#include "engine/import/survey.h"
#include "engine/insert/insert_plan.h"
#include "engine/operators/transforms.h"
#include "engine/pipeline/wrapped_morsels.h"
#include "engine/pruning/filter_translator.h"
#include "engine/table_functions/user_files.h"

namespace stoa {
namespace {
constexpr std::string_view kAuto = "auto";

/// One file's source, and the filters and the projection that its blocks go through.
struct FileScan {
  std::shared_ptr<Source> source;
  std::vector<std::shared_ptr<Transform>> steps;
};

class FileSource final : public Source {
 public:
  explicit FileSource(std::vector<FileScan> scans) : scans_(std::move(scans)) {}
  std::string name() const override { return "File"; }
  size_t start() override { return SIZE_MAX; }

  Next nextMorsel(const Waker& wake) override {
    for (; current_ < scans_.size(); ++current_) {
      if (auto morsel = scans_[current_].source->nextMorsel(wake).morsel) {
        return {changeBlocks(std::move(morsel), [&steps = scans_[current_].steps](Block& block) {
          for (const auto& step : steps) {
            if (block.rows > 0) step->apply(block);
          }
        })};
      }
    }
    return {};
  }

 private:
  const std::vector<FileScan> scans_;
  size_t current_ = 0;
};

/// Tests the filters, which are over `columns`, against the bounds of a run of rows.
class BoundsTest {
 public:
  BoundsTest(Schema columns, std::span<const ExpressionPtr> filters) : layout_{.schema = std::move(columns)} {
    for (const ExpressionPtr& filter : filters) conditions_.push_back(translateFilter(filter, operands_));
  }

  bool mayMatch(std::span<const std::optional<ColumnBounds>> bounds) const {
    const StoredBounds stored = [&](const Operand& operand) {
      return operand.column ? bounds[*operand.column] : std::nullopt;
    };
    return std::ranges::none_of(conditions_, [&](const RangeCondition& condition) {
      return condition.check([&](size_t operand) { return operands_.boundsOf(operand, stored); }) == Verdict::None;
    });
  }

 private:
  const MergeTreeLayout layout_;
  Operands operands_{layout_};
  std::vector<RangeCondition> conditions_;
};

class FileReader final : public TableReader {
 public:
  /// `reads_some` says that the files may be asked for only some of the `columns`.
  FileReader(InputRequest request, Schema columns, bool reads_some, FunctionContext functions)
      : files_(std::move(request.files)),
        request_(std::move(request)),
        schema_(std::move(columns)),
        real_columns_(schema_.size()),
        reads_some_(reads_some),
        functions_(std::move(functions)) {
    if (reads_some_) request_.options.input.skip_unknown_fields = true;
    request_.target.evaluate = valueEvaluator(functions_);
    for (const char* name : {"_path", "_file"}) {
      if (std::ranges::count(schema_, name, &NamedType::name) > 0) continue;
      schema_.push_back({name, DataType(TypeId::String).withLowCardinality()});
    }
  }

  std::string name() const override { return "file"; }
  const Schema& schema() const override { return schema_; }
  size_t virtualColumnCount() const override { return schema_.size() - real_columns_; }
  bool supportsFetch() const override { return false; }
  /// Text gains nothing from it, and would lose its order.
  bool supportsPushdown() const override {
    return reads_some_ &&
           std::ranges::all_of(files_, [](const StoredFile& file) { return file.dialect->format->reads_in_morsels; });
  }

  std::shared_ptr<Source> scan(const ScanRequest& request) const override {
    const std::vector<size_t> read = columnsToRead(request);
    std::vector<FileScan> scans;
    for (const StoredFile& file : files_) scans.push_back(scanFile(file, request, read));
    return std::make_shared<FileSource>(std::move(scans));
  }

 private:
  /// At least one.
  std::vector<size_t> columnsToRead(const ScanRequest& request) const {
    std::vector<size_t> read;
    for (size_t index = 0; index < real_columns_; ++index) {
      if (!reads_some_ || std::ranges::count(request.columns, index, &ScanColumn::index) > 0) read.push_back(index);
    }
    if (!read.empty()) return read;
    const auto* narrow = std::find_if(schema_.data(), schema_.data() + real_columns_ - 1,
                                      [](const NamedType& column) { return column.type.isNumber(); });
    return {static_cast<size_t>(narrow - schema_.data())};
  }

  /// Over the columns that are `read`, whose ids are their positions.
  ExpressionPtr valueOf(ScanColumn wanted, std::span<const size_t> read, const std::string& path) const {
    const auto& [name, type] = schema_[wanted.index];
    ExpressionPtr value = wanted.index < real_columns_
                              ? makeColumn(std::ranges::find(read, wanted.index) - read.begin(), name, type)
                              : makeConstant(Value(name == "_path" ? path : path.substr(path.rfind('/') + 1)), type);
    if (wanted.content != ScanColumn::Content::Lengths) return value;
    return makeCast(makeCall("length", {value}, functions_), DataType(TypeId::UInt64).withNullable(type.isNullable()),
                    functions_);
  }

  FileScan scanFile(const StoredFile& file, const ScanRequest& request, std::span<const size_t> read) const {
    InputRequest input = request_;
    input.files = {file};
    std::vector<ColumnId> layout;
    for (const size_t index : read) {
      layout.push_back(layout.size());
      input.target.columns.push_back(schema_[index]);
    }
    std::vector<ExpressionPtr> values;
    for (const ScanColumn& column : request.columns) values.push_back(valueOf(column, read, file.name));
    const auto replace = [&](const ExpressionPtr& part) -> ExpressionPtr {
      if (!part->isColumn()) return nullptr;
      return values[std::ranges::find(request.columns, part->column, &ScanColumn::id) - request.columns.begin()];
    };
    FileScan scan;
    std::vector<ExpressionPtr> filters;
    for (const ExpressionPtr& filter : request.filters) {
      filters.push_back(rewrite(filter, replace));
      scan.steps.push_back(makeFilter(Evaluator({&filters.back(), 1}, layout)));
    }
    scan.steps.push_back(makeProject(Evaluator(std::span(values).first(request.output_count), layout)));
    if (request.use_indexes && !filters.empty()) {
      input.may_match = [test = std::make_shared<BoundsTest>(input.target.columns, filters)](auto bounds) {
        return test->mayMatch(bounds);
      };
    }
    scan.source = makeInputSource(std::move(input));
    return scan;
  }

  const std::vector<StoredFile> files_;
  /// Without files and columns.
  InputRequest request_;
  Schema schema_;
  const size_t real_columns_;
  const bool reads_some_;
  const FunctionContext functions_;
};

/// The path, the format, the structure and the compression.
std::array<std::string, 4> readArguments(std::span<const ExpressionPtr> arguments) {
  std::array<std::string, 4> texts;
  if (arguments.empty() || arguments.size() > texts.size()) {
    throw Error(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                "Table function file takes a path and, if wanted, a format, a structure and a compression");
  }
  texts.fill(std::string(kAuto));
  for (size_t index = 0; index < arguments.size(); ++index) {
    if (arguments[index]->value.kind() != Value::Kind::String) {
      throw Error(ErrorCode::BAD_ARGUMENTS, "Table function file takes strings, not {}", toString(*arguments[index]));
    }
    texts[index] = arguments[index]->value.string();
  }
  return texts;
}
}  // namespace

std::shared_ptr<TableReader> openFile(std::span<const ExpressionPtr> arguments, const Context& context) {
  const auto [path, format, structure, compression] = readArguments(arguments);
  InputRequest request{.format = format,
                       .options = context.formatOptions(),
                       .spool = {context.catalog().temporaryDirectory(), &context.shared().spillSpace()}};
  request.options.input.hints.detect = true;
  if (!equalsIgnoringCase(compression, kAuto)) request.options.input.hints.compression = compression;
  if (!equalsIgnoringCase(structure, kAuto)) {
    request.files = findUserFiles(path, context.configuration()->server);
    return std::make_shared<FileReader>(std::move(request), parseSchema(structure), false, context.functionContext());
  }
  std::string key = fmt::format("file({}, {}, {})", quoteString(path), quoteString(format), quoteString(compression));
  for (const auto& [name, value] : context.changedSettings()) key += fmt::format(" {}={}", name, quoteString(value));
  std::shared_ptr<Survey>& survey = Survey::of(context, key);
  if (!survey) {
    request.files = findUserFiles(path, context.configuration()->server);
    if (request.files.empty()) {
      throw Error(ErrorCode::CANNOT_EXTRACT_TABLE_STRUCTURE, "No file matches {}, so there are no columns to infer",
                  quoteString(path));
    }
    survey = std::make_shared<Survey>(std::move(request));
  }
  survey->finish(context.maxThreads());
  return std::make_shared<FileReader>(survey->request(), survey->schema(), survey->allNameEveryColumn(),
                                      context.functionContext());
}
}  // namespace stoa
