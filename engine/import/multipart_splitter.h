// Cuts a streamed multipart/form-data body into the files or fields it holds.
#pragma once
#include <string>
#include <string_view>

namespace stoa {
class ChunkQueue;

/// Pushes each file to a queue as it arrives, its name on its first chunk. Throws BAD_ARGUMENTS on a malformed body.
class MultipartSplitter {
 public:
  /// What the body may hold. A field of a form is pushed like a file of its name.
  enum class Parts : unsigned char { Files, Fields };

  /// `content_type` is the request's header, which names the boundary. `files` must outlive the splitter.
  MultipartSplitter(std::string_view content_type, ChunkQueue& files, Parts parts = Parts::Files);

  /// Takes the body's next bytes. The caller asks the queue for room first.
  void write(std::string_view bytes);
  /// The body has ended: finishes the queue, or throws if the closing boundary is missing.
  void finish();

 private:
  enum class State : unsigned char { Preamble, Headers, Content, Epilogue };
  /// Each returns how many of the bytes it has used; 0 if it needs more.
  size_t step(std::string_view bytes);
  size_t readContent(std::string_view bytes);
  size_t readHeaders(std::string_view bytes);

  ChunkQueue& files_;
  const Parts parts_;
  std::string delimiter_;
  std::string pending_;
  State state_ = State::Preamble;
};
}  // namespace stoa
