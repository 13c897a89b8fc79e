// Text that Stoa writes reads back as the same value, and the strict parsers refuse what is not one.
#include <bit>
#include <cmath>
#include <random>
#include "common/text/column_parser.h"
#include "common/text/column_writer.h"
#include "common/text/escaping.h"
#include "common/text/scalar_parsing.h"
#include "common/text/scalar_writing.h"
#include "common/types/type_parser.h"
#include "common/types/value.h"
#include "tests/unit/catch.h"

namespace stoa {
namespace {
template <class Float>
bool readsBack(Float value) {
  Float read = 0;
  return parseNumber(formatNumber(value), read) && (read == value || (std::isnan(read) && std::isnan(value)));
}
}  // namespace

TEST_CASE("every float reads back from its text") {
  std::mt19937_64 random(1);
  for (int round = 0; round < 5000; ++round) {
    const UInt64 bits = random();
    CAPTURE(bits);
    REQUIRE(readsBack(std::bit_cast<Float64>(bits)));
    REQUIRE(readsBack(std::bit_cast<Float32>(static_cast<UInt32>(bits))));
    REQUIRE(readsBack(static_cast<Float64>(bits >> round % 64) / 1000));
  }
}

TEST_CASE("any bytes survive escaping and quoting, wherever they stand in a string") {
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string text(random() % 50, 'a');
    for (char& c : text) c = random() % 8 == 0 ? static_cast<char>(random()) : c;
    CAPTURE(round);
    TextBuffer escaped;
    TextBuffer read;
    writeEscaped(text, escaped);
    REQUIRE(escaped.view().find_first_of("\t\n") == std::string_view::npos);
    REQUIRE((unescape(escaped.view(), read) && read.view() == text));
    read.clear();
    const std::string quoted = quoteString(text);
    REQUIRE((unquote(quoted + ", 1", read) == quoted.size() && read.view() == text));
  }
}

TEST_CASE("a parser refuses text that does not fit its type, and keeps nothing of it") {
  struct Case {
    const char* type;
    const char* good;
    std::vector<const char*> bad;
  };
  const Case cases[] = {
      {"UInt8", "255", {"256", "-1", "", "+", "1 ", " 1", "1.0"}},
      {"Int8", "-128", {"128", "-129", "--1"}},
      {"UInt64", "18446744073709551615", {"18446744073709551616", "99999999999999999999"}},
      {"Nullable(Float64)", "1.5", {"", "1,5", "1e", "+-1"}},
      {"Bool", "true", {"2", ""}},
      {"Date", "2149-06-06", {"2149-06-07", "1969-12-31", "2023-02-29", "03/04/2024", "2024-01-01x"}},
      {"DateTime",
       "2106-02-07 06:28:15",
       {"2106-02-07 06:28:16", "2024-01-01 24:00:00", "-1", "2024", "2024-01-01 00:00:00+"}},
      {"Array(Tuple(UInt8, Nullable(String)))",
       "[(1,'a'),(2,NULL)]",
       {"[(1,'a'),(300,'b')]", "[(1,'a')", "[(1,'a')]]", "[(1,'a]"}},
      {"Map(String, Array(Date))", "{'a':['2024-01-01'],'b':[]}", {"{'a':['2024-01-01'],'b'}", "{,}"}},
  };
  for (const auto& [name, good, bad] : cases) {
    const DataType type = parseDataType(name);
    const auto parser = makeColumnParser(type, {});
    for (const char* text : bad) {
      CAPTURE(name, text);
      CHECK_FALSE(parser->append(text));
    }
    REQUIRE(parser->append(good));
    REQUIRE(parser->size() == 1);
    CHECK(formatValue(type, parser->finish().valueAt(0), TextStyle::Plain) == good);
  }
}
}  // namespace stoa
