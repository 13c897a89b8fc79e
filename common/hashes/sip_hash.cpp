// Two rounds for each word of input, and four for each word of output.
#include "common/hashes/sip_hash.h"
#include <bit>
#include "common/hashes/words.h"

namespace stoa {
namespace {
struct SipState {
  void stir(int rounds) {
    const auto half_round = [](UInt64& one, UInt64& two, UInt64& three, UInt64& four, int turn, int other_turn) {
      one += two;
      three += four;
      two = std::rotl(two, turn) ^ one;
      four = std::rotl(four, other_turn) ^ three;
      one = std::rotl(one, 32);
    };
    for (; rounds > 0; --rounds) {
      half_round(v0, v1, v2, v3, 13, 16);
      half_round(v2, v1, v0, v3, 17, 21);
    }
  }
  void absorb(UInt64 word) {
    v3 ^= word;
    stir(2);
    v0 ^= word;
  }
  void absorbAll(std::string_view bytes, UInt64 end_mark) {
    const UInt64 size = bytes.size();
    for (; bytes.size() >= 8; bytes.remove_prefix(8)) absorb(wordAt(bytes.data()));
    absorb(size << 56 | partialWord(bytes));
    v2 ^= end_mark;
    stir(4);
  }
  UInt64 folded() const { return v0 ^ v1 ^ v2 ^ v3; }

  UInt64 v0 = 0x736F6D6570736575;
  UInt64 v1 = 0x646F72616E646F6D;
  UInt64 v2 = 0x6C7967656E657261;
  UInt64 v3 = 0x7465646279746573;
};
}  // namespace

UInt64 sipHash64(std::string_view bytes) {
  SipState state;
  state.absorbAll(bytes, 0xFF);
  return state.folded();
}

UInt128 sipHash128(std::string_view bytes) {
  SipState state;
  state.absorbAll(bytes, 0xFF);
  return joinWords(state.v0 ^ state.v1, state.v2 ^ state.v3);
}

UInt128 sipHash128Reference(std::string_view bytes) {
  SipState state;
  state.v1 ^= 0xEE;
  state.absorbAll(bytes, 0xEE);
  const UInt64 low = state.folded();
  state.v1 ^= 0xDD;
  state.stir(4);
  return joinWords(low, state.folded());
}
}  // namespace stoa
