// Finds the columns of some files, by reading all of them.
//
// It runs while a statement is prepared, as a subquery does: each call of finish() that has work left throws that as an
// UnansweredSubquery, and the statement is prepared again once it is done.
#pragma once
#include "engine/formats/inference/shape.h"
#include "engine/import/input_source.h"

namespace stoa {
class Context;

class Survey {
 public:
  /// What is to be read: all of a request but its target.
  explicit Survey(InputRequest request);

  /// The query's survey of this name; null until the caller has put one there.
  static std::shared_ptr<Survey>& of(const Context& context, const std::string& key);

  void finish(size_t lanes);

  // After finish().
  const Schema& schema() const { return schema_; }
  /// Has only stored files, each with its dialect.
  const InputRequest& request() const { return request_; }
  /// Whether every file names all of the columns, so that a reader can pass over those that are not wanted.
  bool allNameEveryColumn() const;

 private:
  enum class Stage : UInt8 { New, Sniffed, Scanned, Done };

  std::vector<Pipeline> sniffAll(size_t lanes);
  void sniff(size_t index);
  std::vector<Pipeline> scanAll(size_t lanes);
  Pipeline scan(const StoredFile& file, size_t lanes);
  void conclude();
  std::vector<Spelling> settleSpellings();
  void addDeclared(const Schema& declared);
  void note(const std::string& text) const;

  InputRequest request_;
  const InputFormat* const named_;
  /// For the survey's own pass over the data.
  const std::shared_ptr<DecompressionLimit> decompression_;
  Stage stage_ = Stage::New;
  std::vector<std::shared_ptr<Dialect>> dialects_;
  /// Of the rows of all files that do not state their types.
  Shape rows_;
  std::string first_json_failure_;
  Schema schema_;
};
}  // namespace stoa
