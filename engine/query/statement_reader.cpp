#include "engine/query/statement_reader.h"
#include <utility>

namespace stoa {
std::optional<ast::Statement> StatementReader::read(const ParseOptions& options, const Waker& wake) {
  for (; gather(wanted_bytes_, wake); wanted_bytes_ = 2 * text_.size()) {
    const bool last_try = !rest_ || text_.size() > options.max_query_size;
    try {
      ParsedStatement parsed = parseStatement(text_, options);
      data_offset_ = parsed.data_offset.value_or(std::string::npos);
      if (!rest_ || data_offset_ < text_.size()) return std::move(parsed.statement);
    } catch (const Error&) {
      if (last_try) throw;  // Otherwise the fault may only be that the text was cut.
    }
    if (last_try) {
      throw Error(ErrorCode::SYNTAX_ERROR, "The query is longer than {} bytes. Raise max_query_size",
                  options.max_query_size);
    }
  }
  return std::nullopt;
}

bool StatementReader::gather(size_t bytes, const Waker& wake) {
  while (rest_ && text_.size() <= bytes) {
    Chunk chunk;
    const ChunkQueue::Status status = rest_->pop(chunk, wake);
    if (status == ChunkQueue::Status::Blocked) return false;
    if (status == ChunkQueue::Status::Finished) rest_ = nullptr;
    charge_.resize(text_.size() + chunk.bytes.size());
    text_ += chunk.bytes;
  }
  return true;
}

std::string StatementReader::takeData() {
  if (data_offset_ >= text_.size()) return {};
  std::string data = std::exchange(text_, std::string(text()));
  charge_.resize(text_.size());
  return std::move(data.erase(0, data_offset_));
}
}  // namespace stoa
