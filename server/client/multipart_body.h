// The body of POST /import.
#pragma once
#include "server/client/import_files.h"

namespace stoa {
/// Writes files as the body of a multipart/form-data request.
class MultipartBody {
 public:
  /// `format` is the one that the request names.
  MultipartBody(ImportFiles& files, std::string format);

  std::string contentType() const { return "multipart/form-data; boundary=" + boundary_; }
  /// The body's next piece; empty after the last.
  std::string next();

 private:
  std::string describeLayout(std::string_view file_name);

  ImportFiles& files_;
  const std::string format_;
  const std::string boundary_;
  std::string_view line_break_;
  bool closed_ = false;
};
}  // namespace stoa
