// Reads one HTTP answer as it arrives, keeping only its size and whether it tells of an error.
#pragma once
#include <memory>
#include <optional>
#include <string_view>
#include "common/error.h"

namespace stoa {
class AnswerParser {
 public:
  AnswerParser();
  ~AnswerParser();

  /// Takes the next bytes. An empty piece means that the connection has ended.
  void feed(std::string_view bytes);
  /// Whether the answer is complete, or can no longer become so.
  bool finished() const;

  // The rest is for a finished answer.

  /// A refusal, an error after output had begun, or a NETWORK_ERROR for an answer that is cut short or is not HTTP.
  std::optional<Error> error() const;
  bool keepsAlive() const;
  size_t bodyBytes() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};
}  // namespace stoa
