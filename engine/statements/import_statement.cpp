// A missing table is drafted from a survey of the spooled data, and committed with its rows.
#include "engine/statements/import_statement.h"
#include "engine/catalog/catalog.h"
#include "engine/catalog/define_table.h"
#include "engine/context/context.h"
#include "engine/context/context_shared_part.h"
#include "engine/formats/input/import_notes.h"
#include "engine/import/survey.h"
#include "engine/insert/insert_plan.h"
#include "engine/statements/table_names.h"
#include "engine/system/listed_rows.h"
#include "sql/formatter.h"
#include "sql/parser.h"

namespace stoa {
namespace {
/// Takes the data out of `input`.
InputRequest takeRequest(const ast::Insert& statement, StatementInput& input, std::shared_ptr<ImportNotes> notes) {
  return {.format = statement.format,
          .options = input.context.formatOptions(),
          .target = {.evaluate = valueEvaluator(input.context.functionContext(), input.parameters)},
          .inline_data = input.take_inline_data(),
          .chunks = input.data,
          .spool = {input.context.catalog().temporaryDirectory(), &input.context.shared().spillSpace()},
          .notes = std::move(notes)};
}

/// Null if nobody will read them.
std::shared_ptr<ImportNotes> makeNotes(const Settings& settings) {
  return settings.import_report ? std::make_shared<ImportNotes>(settings.format.input.max_bad_rows, true) : nullptr;
}

/// `a, b` needs no brackets.
ast::ExprPtr parseKey(const std::string& text) { return text.empty() ? nullptr : parseExpression("(" + text + "\n)"); }

ast::CreateTable describeTable(const Settings& settings) {
  return {.engine = "MergeTree",
          .partition_by = parseKey(settings.import_partition_by),
          .order_by = parseKey(settings.import_order_by.empty() ? "tuple()" : settings.import_order_by)};
}

TableDefinition defineFromColumns(ast::CreateTable statement, const Schema& columns, const FunctionContext& functions) {
  try {
    return defineTable(statement, modelOf(columns), functions);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::ILLEGAL_COLUMN) throw;
  }
  // The user did not choose that the key's columns be Nullable.
  statement.table_settings.push_back({"allow_nullable_key", Value(UInt64{1})});
  return defineTable(statement, modelOf(columns), functions);
}

std::string describeColumns(const Schema& columns) {
  std::string text;
  for (const auto& [name, type] : columns) {
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", quoteIdentifierIfNeeded(name), type.name());
  }
  return text;
}

void addReport(PreparedStatement& prepared, std::shared_ptr<ImportNotes> notes) {
  if (!notes) return;
  const Schema schema{{"kind", TypeId::String},
                      {"file", TypeId::String},
                      {"line", TypeId::UInt64},
                      {"message", TypeId::String},
                      {"row", TypeId::String}};
  const auto list = [notes = std::move(notes)](const AddRow& add) {
    for (const auto& [text, file, files] : notes->takeNotes()) {
      const std::string names = files > 1 ? fmt::format("{} and {} more", file, files - 1) : file;
      add({Value("note"), Value(names), Value(UInt64{0}), Value(text), Value("")});
    }
    for (const auto& [file, line, reason, text] : notes->takeSkippedRows()) {
      add({Value("skipped"), Value(file), Value(line), Value(reason), Value(text)});
    }
  };
  ScanRequest request{.output_count = schema.size()};
  for (ColumnId column = 0; column < schema.size(); ++column) request.columns.push_back({column, column});
  prepared.pipelines.push_back({.source = makeListedReader("Report", schema, list)->scan(request)});
  prepared.result = schema;
}

PreparedStatement importIntoNewTable(const ast::Insert& statement, StatementInput& input,
                                     std::shared_ptr<Survey>& survey) {
  const Context& context = input.context;
  const std::string database = databaseOf(statement.table, context);
  context.catalog().admitsTable(database, statement.table.table, Catalog::IfExists::Fail);
  const ast::CreateTable creation = describeTable(*context.settings());
  if (!survey) survey = std::make_shared<Survey>(takeRequest(statement, input, makeNotes(*context.settings())));
  survey->finish(context.maxThreads());

  const TablePtr draft = context.catalog().draftTable(
      database, statement.table.table, defineFromColumns(creation, survey->schema(), context.functionContext()));
  InsertPlan rows = planInsertOfData({draft}, context, [&] { return survey->request(); });
  PreparedStatement prepared{.pipelines = std::move(rows.pipelines),
                             .commit = commitNewTable(draft, Catalog::IfExists::Fail, rows, context)};
  const std::shared_ptr<ImportNotes>& notes = survey->request().notes;
  if (notes) notes->add("", fmt::format("New table {} ({})", draft->fullName(), describeColumns(survey->schema())));
  addReport(prepared, notes);
  return prepared;
}

PreparedStatement importIntoTable(const ast::Insert& statement, StatementInput& input) {
  const Context& context = input.context;
  const std::shared_ptr<const Settings> settings = context.settings();
  const std::shared_ptr<ImportNotes> notes = makeNotes(*settings);
  InsertPlan rows = planInsertOfData({tableToChange(statement.table, context), statement.columns}, context,
                                     [&] { return takeRequest(statement, input, notes); });
  const bool shapes_table = !settings->import_order_by.empty() || !settings->import_partition_by.empty() ||
                            !settings->format.input.hints.types.empty();
  if (notes && shapes_table) notes->add("", "The table exists, and keeps its own keys and types");
  PreparedStatement prepared{.pipelines = std::move(rows.pipelines), .commit = commitInsert(rows, context)};
  addReport(prepared, notes);
  return prepared;
}
}  // namespace

PreparedStatement prepareImport(const ast::Insert& statement, StatementInput& input) {
  const Context& context = input.context;
  if (!context.settings()->import_create_table || !statement.columns.empty()) return importIntoTable(statement, input);
  std::shared_ptr<Survey>& survey = Survey::of(context, "INSERT");
  const bool is_missing = !context.catalog().findTable(databaseOf(statement.table, context), statement.table.table);
  return survey || is_missing ? importIntoNewTable(statement, input, survey) : importIntoTable(statement, input);
}
}  // namespace stoa
