#include "storage/part/front_coding.h"
#include <algorithm>
#include <bit>

namespace stoa {
namespace {
size_t sharedBytes(std::string_view left, std::string_view right) {
  const size_t most = std::min(left.size(), right.size());
  size_t shared = 0;
  for (UInt64 words[2]; shared + sizeof(UInt64) <= most; shared += sizeof(UInt64)) {
    std::memcpy(&words[0], left.data() + shared, sizeof(UInt64));
    std::memcpy(&words[1], right.data() + shared, sizeof(UInt64));
    if (words[0] != words[1]) return shared + std::countr_zero(words[0] ^ words[1]) / 8;
  }
  while (shared < most && left[shared] == right[shared]) ++shared;
  return shared;
}
}  // namespace

std::string_view FrontCoder::encode(std::string_view page) {
  BinaryWriter sizes;
  suffixes_.clear();
  suffixes_.reserve(page.size());
  for (std::string_view previous; !page.empty();) {
    for (; left_of_string_ == 0; lengths_ = lengths_.subspan(1)) left_of_string_ = lengths_.front();
    const std::string_view piece = page.substr(0, left_of_string_);
    const size_t shared = sharedBytes(previous, piece);
    sizes.writeVarint(shared);
    sizes.writeVarint(piece.size() - shared);
    suffixes_.append(piece.substr(shared));
    left_of_string_ -= piece.size();
    page.remove_prefix(piece.size());
    previous = piece;
  }
  BinaryWriter head;
  head.writeString(sizes.view());
  coded_.clear();
  coded_.append(head.view());
  coded_.append(suffixes_);
  return {coded_.data(), coded_.size()};
}

void decodeFrontCoded(std::string_view coded, std::span<char> page, std::string_view source) {
  BinaryReader in(coded, source);
  BinaryReader sizes(in.readString(), source);
  std::span<char> previous = page.first(0);
  while (!sizes.atEnd()) {
    const UInt64 shared = sizes.readVarint();
    const std::string_view suffix = in.readBytes(sizes.readVarint());
    if (shared > previous.size() || shared + suffix.size() > page.size()) in.fail("a string lies outside its page");
    std::memcpy(page.data(), previous.data(), shared);
    std::memcpy(page.data() + shared, suffix.data(), suffix.size());
    previous = page.first(shared + suffix.size());
    page = page.subspan(previous.size());
  }
  if (!page.empty()) in.fail("a page lacks some of its strings");
}
}  // namespace stoa
