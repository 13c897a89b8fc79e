#include "server/config/xml_layers.h"
#include <Poco/DOM/AutoPtr.h>
#include <Poco/DOM/DOMParser.h>
#include <Poco/DOM/Document.h>
#include <Poco/DOM/Element.h>
#include <Poco/DOM/NamedNodeMap.h>
#include <Poco/FileStream.h>
#include <Poco/SAX/InputSource.h>
#include <Poco/SAX/XMLReader.h>
#include <Poco/String.h>
#include <algorithm>
#include <set>
#include "common/error.h"

namespace stoa {
namespace {
using Poco::XML::Element;
using Poco::XML::Node;
using Path = std::vector<std::string>;

constexpr size_t kMaxDepth = 16;

class LayerReader {
 public:
  LayerReader(const std::string& file, XmlLeaves& earlier) : file_(file), earlier_(earlier) {}

  XmlLeaves read(const Element& root) {
    readChildren(root);
    return std::move(layer_);
  }

 private:
  [[noreturn]] void fail(std::string_view fault) const {
    throw Error(ErrorCode::CANNOT_LOAD_CONFIG, "Cannot load {}: <{}> {}", file_, XmlLeaf{path_}.name(), fault);
  }

  /// Returns whether there are any.
  bool readChildren(const Element& parent) {
    std::set<std::string> seen;
    for (const Node* child = parent.firstChild(); child; child = child->nextSibling()) {
      if (child->nodeType() != Node::ELEMENT_NODE) continue;
      const auto& element = static_cast<const Element&>(*child);
      path_.push_back(element.nodeName());
      const bool may_repeat = (isInUsers() && path_.size() > 2) || path_.back() == "profile" || path_[0] == "quotas";
      if (!seen.insert(path_.back()).second && !may_repeat) fail("is there twice");
      if (path_.size() > kMaxDepth) fail("is nested too deeply");
      readElement(element);
      path_.pop_back();
    }
    return !seen.empty();
  }

  void readElement(const Element& element) {
    requireKnownAttributes(element);
    if (element.hasAttribute("replace") || element.hasAttribute("remove")) {
      std::erase_if(earlier_,
                    [&](const XmlLeaf& leaf) { return std::ranges::mismatch(path_, leaf.path).in1 == path_.end(); });
    }
    if (element.hasAttribute("remove")) {
      if (path_ == Path{"http_port"}) layer_.push_back({{"https_only"}, "1"});  // ClickHouse's way to say that.
      return;
    }
    const size_t before = layer_.size();
    if (!readChildren(element)) return layer_.push_back(leafOf(element));
    // An emptied list must not be taken for a missing one, which restricts nothing.
    if (layer_.size() == before) layer_.push_back({path_});
  }

  XmlLeaf leafOf(const Element& element) const {
    XmlLeaf leaf{path_};
    for (const Node* child = element.firstChild(); child; child = child->nextSibling()) {
      if (child->nodeType() == Node::TEXT_NODE || child->nodeType() == Node::CDATA_SECTION_NODE)
        leaf.value += child->nodeValue();
    }
    Poco::trimInPlace(leaf.value);
    if (!element.hasAttribute("from_env")) return leaf;
    const std::string& variable = element.getAttribute("from_env");
    if (const char* value = std::getenv(variable.c_str()); value && *value) return {path_, value, true};
    if (leaf.value.empty()) fail(fmt::format("needs the environment variable {}, which is not set", variable));
    return leaf;
  }

  /// An attribute that was passed over, such as ClickHouse's from_zk, would leave a password empty.
  void requireKnownAttributes(const Element& element) const {
    if (!isInUsers()) return;
    const Poco::AutoPtr<Poco::XML::NamedNodeMap> attributes(element.attributes());
    for (size_t index = 0; index < attributes->length(); ++index) {
      const std::string& name = attributes->item(index)->nodeName();
      if (name == "from_env" || name == "replace" || name == "remove" || name == "hide_in_preprocessed") continue;
      fail(fmt::format("has the attribute {}. Stoa knows from_env, replace and remove", name));
    }
  }

  bool isInUsers() const { return path_[0] == "users"; }

  const std::string& file_;
  XmlLeaves& earlier_;
  XmlLeaves layer_;
  Path path_;
};
}  // namespace

std::string XmlLeaf::name(size_t first) const {
  return Poco::cat(std::string("."), path.begin() + std::min(first, path.size()), path.end());
}

void readXmlLayer(const std::string& path, XmlLeaves& leaves) {
  try {
    Poco::FileInputStream stream(path);
    Poco::XML::InputSource source(stream);
    Poco::XML::DOMParser parser;
    parser.setFeature(Poco::XML::XMLReader::FEATURE_NAMESPACES, false);
    const Poco::AutoPtr<Poco::XML::Document> document(parser.parse(&source));
    addLayer(LayerReader(path, leaves).read(*document->documentElement()), leaves);
  } catch (const Poco::Exception& error) {
    throw Error(ErrorCode::CANNOT_LOAD_CONFIG, "Cannot load {}: {}", path, error.displayText());
  }
}

void addLayer(const XmlLeaves& layer, XmlLeaves& leaves) {
  // As <users><ada><networks>, whatever that holds.
  const auto element_of = [](const XmlLeaf& leaf) {
    return Path(leaf.path.begin(), leaf.path.begin() + std::min<size_t>(leaf.path.size(), 3));
  };
  std::set<Path> of_users;
  for (const XmlLeaf& leaf : layer) {
    if (leaf.path[0] == "users") of_users.insert(element_of(leaf));
  }
  std::erase_if(leaves, [&](const XmlLeaf& leaf) { return of_users.contains(element_of(leaf)); });
  leaves.insert(leaves.end(), layer.begin(), layer.end());
}
}  // namespace stoa
