// What an import must do wherever the network happens to cut its bytes.
#include <random>
#include "common/scheduler/chunk_queue.h"
#include "engine/import/input_source.h"
#include "engine/import/multipart_splitter.h"
#include "tests/unit/catch.h"

namespace stoa {
namespace {
using namespace std::string_literals;

std::vector<std::string> readStrings(std::shared_ptr<ChunkQueue> chunks) {
  const auto source = makeInputSource({.format = std::string(kFormatByExtension),
                                       .target = {.columns = {{"s", TypeId::String}}},
                                       .chunks = std::move(chunks)});
  std::vector<std::string> strings;
  while (const auto morsel = source->nextMorsel([] {}).morsel) {
    for (Block block; morsel->next(block);) {
      for (size_t row = 0; row < block.rows; ++row) strings.push_back(block.columns[0].valueAt(row).string());
    }
  }
  return strings;
}

std::string part(const std::string& name, const std::string& content) {
  return "--edge\r\ncontent-disposition: form-data; name=\"filename=x\"; filename=\"" + name + "\"\r\n\r\n" + content +
         "\r\n";
}
}  // namespace

TEST_CASE("a multipart upload gives the same rows wherever it is cut") {
  const std::string zstd_frame = "\x28\xB5\x2F\xFD\x20\x02\x11\x00\x00z\n"s;
  const std::string body = "preamble\r\n" + part("a.csv", "\xEF\xBB\xBF\"\r\n--edg\r\r\n-\"\r\nx") + part("b.csv", "") +
                           part("c.tsv.zst", zstd_frame + zstd_frame) + "--edge--\r\nepilogue";
  const int seed = GENERATE(range(0, 100));
  CAPTURE(seed);
  std::mt19937 random(seed);
  const auto chunks = std::make_shared<ChunkQueue>(body.size());
  MultipartSplitter splitter("multipart/form-data; charset=utf-8; boundary=\"edge\"", *chunks);
  for (size_t offset = 0, length = 0; offset < body.size(); offset += length) {
    length = 1 + random() % (seed + 1);
    splitter.write(std::string_view(body).substr(offset, length));
  }
  splitter.finish();
  REQUIRE(readStrings(chunks) == std::vector<std::string>{"\r\n--edg\r\r\n-", "x", "z", "z"});
}
}  // namespace stoa
