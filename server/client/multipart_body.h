// The body of POST /import.
#pragma once
#include "server/client/import_files.h"

namespace stoa {
/// Writes files as the body of a multipart/form-data request.
class MultipartBody {
 public:
  explicit MultipartBody(ImportFiles& files);

  std::string contentType() const { return "multipart/form-data; boundary=" + boundary_; }
  /// The body's next piece; empty after the last.
  std::string next();

 private:
  ImportFiles& files_;
  const std::string boundary_;
  std::string_view line_break_;
  bool closed_ = false;
};
}  // namespace stoa
