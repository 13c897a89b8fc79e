// Reads XML files, one over another, into a list of their innermost elements.
#pragma once
#include <string>
#include <vector>

namespace stoa {
struct XmlLeaf {
  /// The names of the elements from below the root down to this one. Never empty.
  std::vector<std::string> path;
  /// May be a secret.
  std::string value;
  bool is_from_environment = false;

  /// The names from `first` on, with dots between them.
  std::string name(size_t first = 0) const;
};
using XmlLeaves = std::vector<XmlLeaf>;

/// Appends a file's leaves, less what its attributes `replace` and `remove` take out of those before. An element with
/// `from_env` has that variable's value, or else its own text. No error quotes a value.
void readXmlLayer(const std::string& path, XmlLeaves& leaves);
/// Appends `layer`. What it says of a user takes the place of the same element, or list, in earlier layers.
void addLayer(const XmlLeaves& layer, XmlLeaves& leaves);
}  // namespace stoa
