// Turns listed rows into blocks.
#include "engine/system/listed_rows.h"
#include "common/vectors/vector_ops.h"
#include "engine/pipeline/block_source.h"
#include "engine/statements/prepared_statement.h"
#include "metrics/profile_events.h"

namespace stoa {
namespace {
/// Values are large and are not charged to the budget, so only this many rows wait to become vectors.
constexpr size_t kRowsPerBlock = 4096;

std::vector<Block> listBlocks(const Schema& schema, std::span<const ScanColumn> columns, const ListRows& list) {
  std::vector<Block> blocks;
  std::vector<Value::List> pending(columns.size());
  size_t rows = 0;
  const auto flush = [&] {
    checkCancelled();
    Block& block = blocks.emplace_back(Block{.rows = std::exchange(rows, 0)});
    for (size_t column = 0; column < columns.size(); ++column) {
      block.columns.push_back(Vector::fromValues(schema[columns[column].index].type, pending[column]));
      pending[column].clear();
    }
    countEvent(ProfileEvent::SelectedRows, block.rows);
    countEvent(ProfileEvent::SelectedBytes, byteSize(block));
  };
  list([&](const Value::List& row) {
    STOA_CHECK(row.size() == schema.size());
    for (size_t column = 0; column < columns.size(); ++column) pending[column].push_back(row[columns[column].index]);
    if (++rows == kRowsPerBlock) flush();
  });
  if (rows > 0) flush();
  return blocks;
}

class ListedReader final : public TableReader {
 public:
  ListedReader(std::string name, Schema schema, ListRows list)
      : name_(std::move(name)), schema_(std::move(schema)), list_(std::move(list)) {}

  std::string name() const override { return name_; }
  const Schema& schema() const override { return schema_; }
  std::shared_ptr<Source> scan(const ScanRequest& request) const override {
    return makeBlockSource(name_, [schema = schema_, columns = request.columns, list = list_] {
      return listBlocks(schema, columns, list);
    });
  }

 private:
  std::string name_;
  Schema schema_;
  ListRows list_;
};
}  // namespace

std::shared_ptr<TableReader> makeListedReader(std::string name, Schema schema, ListRows list) {
  return std::make_shared<ListedReader>(std::move(name), std::move(schema), std::move(list));
}

PreparedStatement answerWith(Schema schema, std::vector<Value::List> rows) {
  ScanRequest request{.output_count = schema.size()};
  for (ColumnId column = 0; column < schema.size(); ++column) request.columns.push_back({column, column});
  const auto list = [rows = std::move(rows)](const AddRow& add) {
    for (const Value::List& row : rows) add(row);
  };
  return {.pipelines = {Pipeline{.source = makeListedReader("Answer", schema, list)->scan(request)}},
          .result = std::move(schema)};
}
}  // namespace stoa
