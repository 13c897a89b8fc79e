#include "engine/query/random_ids.h"
#include <random>

namespace stoa {
namespace {
char pick(std::string_view choices) {
  thread_local std::mt19937 generator = [] {
    std::random_device device;
    std::seed_seq seeds{device(), device(), device(), device()};
    return std::mt19937(seeds);
  }();
  return choices[generator() % choices.size()];
}
}  // namespace

std::string randomUuid() {
  std::string uuid = "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx";
  for (char& place : uuid) {
    if (place == 'x' || place == 'y') place = pick(place == 'x' ? "0123456789abcdef" : "89ab");
  }
  return uuid;
}

std::string randomLetters(size_t count) {
  std::string letters(count, '\0');
  for (char& letter : letters) letter = pick("abcdefghijklmnopqrstuvwxyz");
  return letters;
}
}  // namespace stoa
