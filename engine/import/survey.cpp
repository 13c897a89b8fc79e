// Text goes through its ordinary reader as strings, and each morsel's Shape is merged in the order of the rows.
#include "engine/import/survey.h"
#include <algorithm>
#include <map>
#include "common/io/file_system.h"
#include "common/text/escaping.h"
#include "common/time/time_zone.h"
#include "common/types/supertype.h"
#include "common/types/type_parser.h"
#include "engine/binder/subquery.h"
#include "engine/context/context.h"
#include "engine/formats/inference/sniffer.h"
#include "engine/formats/input/import_notes.h"
#include "engine/import/decompression_limit.h"
#include "engine/import/file_feeder.h"
#include "engine/pipeline/tasks.h"

namespace stoa {
namespace {
using TakeBytes = std::function<void(std::string_view)>;

class PassingReader final : public FormatReader {
 public:
  explicit PassingReader(TakeBytes take) : take_(std::move(take)) {}
  void write(std::string_view bytes) override { take_(bytes); }
  void finish() override {}
  std::unique_ptr<Morsel> nextMorsel() override { return nullptr; }

 private:
  const TakeBytes take_;
};

/// Gives `take` the uncompressed bytes, until it has had more than `max_bytes`. Returns the file's compression.
std::string readPlain(const StoredFile& stored, InputFile file, UInt64 max_bytes, const TakeBytes& take) {
  UInt64 taken = 0;
  const TakeBytes count = [&](std::string_view bytes) {
    taken += bytes.size();
    take(bytes);
  };
  const InputFormat plain{.open = [&](const auto& /*file*/) { return std::make_unique<PassingReader>(count); },
                          .reads_in_morsels = true};
  file.options.input.hints.detect = false;
  FileFeeder feeder(&plain, std::move(file));
  feeder.readFrom(stored.open());
  while (taken <= max_bytes && feeder.step()) checkCancelled();
  return feeder.compression();
}

std::unique_ptr<File> openPlain(const StoredFile& stored, const InputFile& file, bool is_compressed) {
  if (!is_compressed) return stored.open();
  std::unique_ptr<File> spool = Spool{file.spool.directory, file.spool.space, true}.makeFile();
  UInt64 size = 0;
  readPlain(stored, file, UINT64_MAX,
            [&](std::string_view bytes) { spool->write(std::exchange(size, size + bytes.size()), bytes); });
  return spool;
}

struct Observation {
  Shape shape;
  std::string json_failure;
};

class ShapeSink final : public Sink {
 public:
  using Observe = std::function<void(const Block&, Observation&)>;

  ShapeSink(Observe observe, Shape& all, std::string& json_failure)
      : observe_(std::move(observe)), all_(all), json_failure_(json_failure) {}

  std::string name() const override { return "Survey"; }
  std::unique_ptr<Lane> openLane() override { return std::make_unique<ShapeLane>(*this); }

 private:
  struct ShapeLane final : Lane {
    explicit ShapeLane(ShapeSink& owner) : sink(owner) {}
    Flow consume(Block block) override {
      sink.observe_(block, seen);
      return Flow::More;
    }
    void endMorsel(UInt64 sequence) override { sink.add(sequence, std::exchange(seen, Observation{Shape()})); }

    ShapeSink& sink;
    Observation seen{Shape()};
  };

  void add(UInt64 sequence, Observation seen) STOA_EXCLUDES(mutex_) {
    const LockGuard lock(mutex_);
    waiting_.emplace(sequence, std::move(seen));
    while (auto next = waiting_.extract(merged_)) {
      all_.merge(std::move(next.mapped().shape));
      if (json_failure_.empty()) json_failure_ = next.mapped().json_failure;
      ++merged_;
    }
  }

  const Observe observe_;
  Mutex mutex_;
  Shape& all_;
  std::string& json_failure_;
  std::map<UInt64, Observation> waiting_ STOA_GUARDED_BY(mutex_);
  UInt64 merged_ STOA_GUARDED_BY(mutex_) = 0;
};

bool has(const Schema& columns, const std::string& name) {
  return std::ranges::count(columns, name, &NamedType::name) > 0;
}

/// A file without a header is taken to continue the one before, if their rows are as long: `split` makes such files.
void inheritNames(std::span<const std::shared_ptr<Dialect>> dialects) {
  const Dialect* headed = nullptr;
  for (const auto& dialect : dialects) {
    if (!dialect->header_line.empty()) {
      headed = dialect.get();
    } else if (headed && dialect->names.size() == headed->names.size()) {
      dialect->names = headed->names;
      dialect->description += ", columns as in the file before";
    }
  }
}

void makeNullable(DataType& type) { type = type.withNullable(!type.isNested()); }

/// Arrow gives a column of NULLs, or of empty lists, a type that no table takes.
DataType withTextForNothing(const DataType& type) {
  if (type.id() == TypeId::Array) return DataType::array(withTextForNothing(type.children()[0]));
  return type.id() == TypeId::Nothing ? DataType(TypeId::String).withNullable() : type;
}

void applyHints(const DialectHints& hints, Schema& schema) {
  for (NamedType& column : schema) {
    if (hints.all_nullable) makeNullable(column.type);
  }
  if (hints.types.empty()) return;
  for (const auto& [name, type] : parseSchema(hints.types)) {
    const auto column = std::ranges::find(schema, name, &NamedType::name);
    if (column == schema.end()) {
      throw Error(ErrorCode::BAD_ARGUMENTS, "A type is given for column {}, which the data lacks", quoteString(name));
    }
    column->type = type;
  }
}
}  // namespace

Survey::Survey(InputRequest request)
    : request_(std::move(request)),
      named_(namedFormat(request_.format)),
      decompression_(std::make_shared<DecompressionLimit>(request_.options.input, request_.chunks)) {
  // The rows will be read from the spool, which does not tell how they were sent.
  if (request_.chunks)
    request_.decompression = std::make_shared<DecompressionLimit>(request_.options.input, request_.chunks);
}

std::shared_ptr<Survey>& Survey::of(const Context& context, const std::string& key) {
  return context.subqueryAnswers().surveys[key];
}

void Survey::finish(size_t lanes) {
  if (stage_ == Stage::New) {
    stage_ = Stage::Sniffed;
    throw UnansweredSubquery{sniffAll(lanes)};
  }
  if (stage_ == Stage::Sniffed) {
    stage_ = Stage::Scanned;
    if (std::vector<Pipeline> scans = scanAll(lanes); !scans.empty()) throw UnansweredSubquery{std::move(scans)};
  }
  if (std::exchange(stage_, Stage::Done) == Stage::Scanned) conclude();
}

std::vector<Pipeline> Survey::sniffAll(size_t lanes) {
  Pipeline spooling{.source = makeSpoolSource(std::exchange(request_.inline_data, {}), std::move(request_.chunks),
                                              request_.spool, request_.files),
                    .sink = makeDiscardingSink()};
  Pipeline sniffing = makeTaskPipeline("Sniff", lanes, [this] {
    dialects_.resize(request_.files.size());
    Tasks tasks{.lanes = std::max<size_t>(dialects_.size(), 1)};
    for (size_t index = 0; index < dialects_.size(); ++index) tasks.jobs.emplace_back([this, index] { sniff(index); });
    return tasks;
  });
  return {std::move(spooling), std::move(sniffing)};
}

void Survey::sniff(size_t index) {
  StoredFile& stored = request_.files[index];
  const InputFile file{
      .name = stored.name, .options = request_.options, .spool = request_.spool, .decompression = decompression_};
  Buffer<char> start(0);
  const std::string compression =
      readPlain(stored, file, kSampleBytes, [&](std::string_view bytes) { start.append(std::span(bytes)); });
  const auto dialect =
      sniffDialect(file, named_, {{start.data(), start.size()}, start.size() <= kSampleBytes, compression});
  const TextFormat* text = asTextFormat(*dialect->format);
  if (dialect->format->schema) {
    dialect->declared = dialect->format->schema(file, openPlain(stored, file, !compression.empty()));
  } else if (!text || text->grammar == openValues) {
    throw Error(ErrorCode::CANNOT_EXTRACT_TABLE_STRUCTURE,
                "{}: the columns of {} cannot be inferred. Create the table first, or give file() a structure",
                file.describe(), dialect->format->names.front());
  }
  stored.dialect = dialects_[index] = dialect;
}

std::vector<Pipeline> Survey::scanAll(size_t lanes) {
  inheritNames(dialects_);
  std::vector<Pipeline> scans;
  for (const StoredFile& file : request_.files) {
    if (request_.notes) request_.notes->add(file.name, file.dialect->description);
    const TextFormat* text = asTextFormat(*file.dialect->format);
    if (text && file.dialect->declared.empty() && (text->hasJsonFields() || !file.dialect->names.empty())) {
      scans.push_back(scan(file, lanes));
    }
  }
  return scans;
}

Pipeline Survey::scan(const StoredFile& file, size_t lanes) {
  const bool is_json = asTextFormat(*file.dialect->format)->hasJsonFields();
  const auto dialect = std::make_shared<Dialect>(*file.dialect);
  dialect->surveying = true;
  InputRequest request{.format = request_.format,
                       .options = request_.options,
                       .decompression = decompression_,
                       .files = {{file.name, file.open, dialect}}};
  if (is_json) request.target.columns = {{"row", TypeId::String}};
  for (const std::string& name : dialect->names)
    request.target.columns.push_back({name, DataType(TypeId::String).withNullable()});
  const TimeZone* zone = request_.options.text.time_zone ? request_.options.text.time_zone : &TimeZone::utc();
  const auto observe = [dialect, is_json, zone](const Block& block, Observation& seen) {
    if (!is_json) return seen.shape.observeFields(block, dialect->names, *zone);
    std::string failure = seen.shape.observeJson(block, dialect->element_names, *zone);
    if (seen.json_failure.empty()) seen.json_failure = std::move(failure);
  };
  return {.source = makeInputSource(std::move(request)),
          .sink = std::make_shared<ShapeSink>(observe, rows_, first_json_failure_),
          .max_lanes = lanes};
}

void Survey::conclude() {
  for (const auto& dialect : dialects_) {  // A file with no rows still has the columns of its header.
    if (!dialect->declared.empty()) continue;
    for (const std::string& name : dialect->names.empty() ? dialect->element_names : dialect->names) rows_.field(name);
  }
  const std::vector<Spelling> spellings = settleSpellings();
  const bool has_semicolons =
      std::ranges::any_of(dialects_, [](const auto& dialect) { return dialect->fields.separator == ';'; });
  for (const auto& [name, shape] : rows_.fields()) {
    const Spelling spelling = spellings[schema_.size()];
    const Evidence::Verdict verdict = shape->verdict(rows_.objects(), spelling);
    if (has_semicolons && spelling.decimal_mark == '\0' && shape->scalars().hasAmbiguousPoint() &&
        !verdict.type.isString()) {
      note(fmt::format("The points in column {} were read as decimal marks. If they mark thousands, say --decimal ,",
                       quoteString(name)));
    }
    schema_.push_back({name, verdict.type});
    if (!verdict.remark.empty())
      note(fmt::format("Column {} is kept as text, because {}", quoteString(name), verdict.remark));
  }
  for (const auto& dialect : dialects_) addDeclared(dialect->declared);
  if (schema_.empty()) {
    const InputFile first{.name = request_.files.empty() ? "" : request_.files[0].name};
    throw Error(ErrorCode::CANNOT_EXTRACT_TABLE_STRUCTURE, "{}: {}", first.describe(),
                first_json_failure_.empty() ? "it is empty, so there are no columns to infer" : first_json_failure_);
  }
  for (NamedType& column : schema_) column.type = withTextForNothing(column.type);
  applyHints(request_.options.input.hints, schema_);
}

/// Tells every file how its columns are spelled.
std::vector<Spelling> Survey::settleSpellings() {
  std::vector<const Evidence*> columns;
  for (const Shape::Field& field : rows_.fields()) columns.push_back(&field.shape->scalars());
  std::vector<Spelling> spellings = chooseSpellings(columns, request_.options.input.hints);
  for (size_t index = 0; index < spellings.size(); ++index) {
    for (const auto& dialect : dialects_) {
      Spelling& spelling = dialect->spellings[rows_.fields()[index].name] = spellings[index];
      if (dialect->names.empty()) spelling.decimal_mark = '\0';  // JSON has but one way.
    }
  }
  if (const std::string found = describeSpellings(spellings); !found.empty())
    note("Values are written with" + found.substr(1));
  return spellings;
}

void Survey::addDeclared(const Schema& declared) {
  if (declared.empty()) return;
  const bool is_first = schema_.empty();
  for (NamedType& known : schema_) {
    if (!has(declared, known.name)) makeNullable(known.type);
  }
  for (const NamedType& column : declared) {
    const auto known = std::ranges::find(schema_, column.name, &NamedType::name);
    if (is_first || known == schema_.end()) {
      schema_.push_back(column);
      if (!is_first) makeNullable(schema_.back().type);
    } else if (const std::optional<DataType> common = findSupertype(std::vector{known->type, column.type})) {
      known->type = *common;
    } else {
      throw Error(ErrorCode::TYPE_MISMATCH, "Column {} is a {} in one file and a {} in another. Create the table first",
                  quoteString(column.name), known->type.name(), column.type.name());
    }
  }
}

bool Survey::allNameEveryColumn() const {
  return std::ranges::all_of(dialects_, [&](const auto& dialect) {
    return (dialect->format->schema ? dialect->declared.size() : dialect->names.size()) == schema_.size();
  });
}

void Survey::note(const std::string& text) const {
  if (request_.notes) request_.notes->add("", text);
}
}  // namespace stoa
