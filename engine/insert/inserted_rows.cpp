#include "engine/insert/inserted_rows.h"

#include <algorithm>
#include "common/vectors/vector_ops.h"
#include "engine/catalog/catalog.h"
#include "engine/context/context.h"
#include "engine/pipeline/block_source.h"
#include "engine/scan/merge_tree_reader.h"

namespace stoa {
struct InsertedRows::Kept {
  /// The positions in the table of the columns that are kept, in the order in which they are.
  std::vector<size_t> columns;
  // One of these has the rows, once the sink has finished.
  std::vector<Block> blocks;
  MergeTreeView parts;

  Block pick(const Block& block) const {
    Block picked{.rows = block.rows};
    for (const size_t position : columns) picked.columns.push_back(block.columns[position]);
    return picked;
  }
};

namespace {
using Kept = InsertedRows::Kept;

constexpr size_t kMaxBytesInMemory = size_t{16} << 20;

class KeptSource final : public Source {
 public:
  KeptSource(std::shared_ptr<const Kept> kept, ScanRequest request)
      : kept_(std::move(kept)), request_(std::move(request)) {}

  std::string name() const override { return "InsertedRows"; }

  size_t start() override {
    rows_ = kept_->blocks.empty() ? makeMergeTreeReader(kept_->parts)->scan(request_)
                                  : makeBlockSource(name(), [this] { return blocks(); });
    return rows_->start();
  }

  Next nextMorsel(const Waker& wake) override { return rows_->nextMorsel(wake); }

 private:
  std::vector<Block> blocks() const {
    std::vector<Block> blocks;
    for (const Block& kept : kept_->blocks) {
      Block& block = blocks.emplace_back(Block{.rows = kept.rows});
      for (const ScanColumn& column : request_.columns) block.columns.push_back(kept.columns[column.index]);
    }
    return blocks;
  }

  const std::shared_ptr<const Kept> kept_;
  const ScanRequest request_;
  std::shared_ptr<Source> rows_;
};

class KeepingSink final : public Sink {
 public:
  KeepingSink(std::shared_ptr<Sink> next, const MergeTreePtr& draft, std::shared_ptr<Kept> kept, size_t lanes)
      : next_(std::move(next)),
        own_(draft, {.lanes = lanes, .max_held_bytes = kMaxBytesInMemory, .counts_rows = false}),
        kept_(std::move(kept)) {}

  std::string name() const override { return next_->name() + " and keep for views"; }
  std::unique_ptr<Lane> openLane() override { return std::make_unique<BothLanes>(*this); }

  void finish() override {
    next_->finish();
    own_.finish();
    kept_->blocks = own_.takeHeldRows().blocks;
    std::vector<PartPtr> parts;
    for (PartEntry& part : own_.takeParts()) {
      part.first_sequence = parts.size();
      parts.push_back(std::make_shared<const PartEntry>(std::move(part)));
    }
    kept_->parts.parts = PartsSnapshot().changed({}, std::move(parts));
  }

 private:
  struct BothLanes final : Lane {
    explicit BothLanes(KeepingSink& sink)
        : kept(*sink.kept_), next(sink.next_->openLane()), own(sink.own_.openLane()) {}

    Flow consume(Block block) override {
      own->consume(kept.pick(block));
      return next->consume(std::move(block));
    }
    void endMorsel(UInt64 sequence) override {
      own->endMorsel(sequence);
      next->endMorsel(sequence);
    }
    void finish() override {
      own->finish();
      next->finish();
    }

    const Kept& kept;
    const std::unique_ptr<Lane> next;
    const std::unique_ptr<Lane> own;
  };

  const std::shared_ptr<Sink> next_;
  InsertSink own_;
  const std::shared_ptr<Kept> kept_;
};

class Guard final : public Transform {
 public:
  explicit Guard(std::shared_ptr<const Kept> kept) : kept_(std::move(kept)) {}

  std::string name() const override { return "UnlessNothingInserted"; }
  Flow apply(Block& block) override {
    if (kept_->blocks.empty() && kept_->parts.parts.empty()) block = slice(block, 0, 0);
    return Flow::More;
  }

 private:
  const std::shared_ptr<const Kept> kept_;
};
}  // namespace

InsertedRows::InsertedRows(MergeTreePtr table, const Context& context)
    : table_(std::move(table)), context_(context), kept_(std::make_shared<Kept>()) {}

std::shared_ptr<Source> InsertedRows::scan(const ScanRequest& request) const {
  if (kept_->parts.layout) {
    throw Error(ErrorCode::NOT_IMPLEMENTED, "A materialized view cannot read its source {} in a recursive query",
                table_->fullName());
  }
  ScanRequest own{.columns = request.columns, .output_count = request.output_count};
  for (ScanColumn& column : own.columns) {
    const size_t number = std::ranges::find(kept_->columns, column.index) - kept_->columns.begin();
    if (number == kept_->columns.size()) kept_->columns.push_back(column.index);
    column.index = number;
  }
  return std::make_shared<KeptSource>(kept_, std::move(own));
}

std::shared_ptr<Transform> InsertedRows::guard() const { return std::make_shared<Guard>(kept_); }

std::shared_ptr<Sink> InsertedRows::keepFrom(std::shared_ptr<Sink> next, size_t lanes) const {
  TableDefinition definition{.engine = std::string(kMergeTreeEngine), .time_zone = table_->definition().time_zone};
  for (const size_t position : kept_->columns) {
    definition.columns.push_back({definition.next_column_id++, schema()[position].name, schema()[position].type});
  }
  const MergeTreePtr draft =
      MergeTreeTable::from(context_.catalog().draftTable(table_->database(), table_->name(), std::move(definition)));
  kept_->parts = {.layout = {draft, &draft->layout()}, .pool = &context_.bufferPool()};
  return std::make_shared<KeepingSink>(std::move(next), draft, kept_, lanes);
}
}  // namespace stoa
