// What a request's bytes pass through before a format sees them: HTTP, its encodings, multipart and block frames.
#include <cstring>
#include <semaphore>
#include "common/hashes/city_hash.h"
#include "engine/formats/format_options.h"
#include "server/api/block_frames.h"
#include "server/api/upload.h"
#include "server/http/request_parser.h"
#include "tests/fuzz/rig.h"
#include "tests/fuzz/target.h"

namespace stoa::fuzz {
namespace {
/// Cuts fall inside headers and boundaries.
constexpr size_t kArrivalBytes = 19;

/// Gives each frame the checksum that its bytes have.
std::string sealFrames(std::string bytes) {
  constexpr size_t kChecksumBytes = 16;
  constexpr size_t kHeaderBytes = 9;
  for (size_t at = 0; bytes.size() - at >= kChecksumBytes + kHeaderBytes;) {
    UInt32 size = 0;
    std::memcpy(&size, &bytes[at + kChecksumBytes + 1], sizeof(size));
    if (size > bytes.size() - at - kChecksumBytes) break;
    const UInt128 checksum = cityHash128({&bytes[at + kChecksumBytes], size});
    std::memcpy(&bytes[at], &checksum, kChecksumBytes);
    at += kChecksumBytes + size;
  }
  return bytes;
}

void runFrames(Rig& rig, std::string_view input) {
  const auto frames = std::make_shared<ChunkQueue>(SIZE_MAX);
  const std::string sealed = sealFrames(std::string(input));
  for (size_t at = 0; at < sealed.size(); at += kArrivalBytes) frames->push({sealed.substr(at, kArrivalBytes)});
  frames->finish();
  const auto plain = std::make_shared<ChunkQueue>(1 << 20);
  startDecodingFrames(frames, plain, rig.context());

  const auto bell = std::make_shared<std::counting_semaphore<>>(0);
  Chunk chunk;
  for (ChunkQueue::Status status{}; status != ChunkQueue::Status::Finished;) {
    status = plain->pop(chunk, [bell] { bell->release(); });
    if (status == ChunkQueue::Status::Blocked) bell->acquire();
  }
}

Seeds frameSeeds(Rig& rig) {
  const std::string text = rig.query("SELECT * FROM t1 FORMAT JSON");
  Seeds all;
  for (const std::string_view method : {"LZ4", "ZSTD", "NONE"}) {
    const std::unique_ptr<Compressor> compressor = makeFrameCompressor(method, 1);
    all.push_back(compressor->compress(text, false) + compressor->compress("1,2\n", true));
  }
  return all;
}

void discardAll(ChunkQueue& queue) {
  for (Chunk chunk; queue.pop(chunk, {}) == ChunkQueue::Status::Ready;) {
  }
}

/// Offers `use` more and more of the input, until it takes some. False if it wants more than there is.
bool arrive(std::string_view& input, const std::function<size_t(std::string_view)>& use) {
  for (size_t arrived = 0; arrived < input.size();) {
    arrived += kArrivalBytes;
    if (const size_t used = use(input.substr(0, arrived))) {
      input.remove_prefix(used);
      return true;
    }
  }
  return false;
}

void runHttp(Rig& /*rig*/, std::string_view input) {
  const auto cut_off = [] { return Error(ErrorCode::CANNOT_READ_ALL_DATA, "The request is cut off"); };
  RequestParser parser({.max_line_bytes = 500, .max_fields_bytes = 1000, .max_fields = 20});
  if (!arrive(input, [&](std::string_view bytes) { return parser.readHead(bytes); })) throw cut_off();
  const RequestHead& head = parser.head();
  chooseEncoding(head.field("accept-encoding").value_or(""));

  Upload upload(head, head.field("content-type").has_value(), {.bytes_at_any_ratio = 1 << 20}, [] {});
  while (!parser.isComplete()) {
    std::string_view piece;
    if (!arrive(input, [&](std::string_view bytes) { return parser.readBody(bytes, piece); })) throw cut_off();
    for (; !piece.empty(); discardAll(*upload.queue())) piece.remove_prefix(upload.write(piece));
  }
  while (!upload.finish()) discardAll(*upload.queue());
}

Seeds httpSeeds(Rig& /*rig*/) {
  constexpr std::string_view kForm =
      "--edge\r\nContent-Disposition: form-data; name=f; filename=\"a\\\".csv\"\r\n\r\n1,2\n\r\n--edge\r\n"
      "Content-Disposition: form-data; filename=b; size=4; footer-first=2\r\n\r\nPAR1\r\n--edge--\r\n";
  const auto post = [](std::string_view fields, std::string_view body) {
    return fmt::format(
        "POST /import?table=t HTTP/1.1\r\nContent-Type: multipart/form-data; boundary=\"edge\"\r\n{}"
        "Transfer-Encoding: chunked\r\n\r\n{:x};x=y\r\n{}\r\n0\r\nTrailer: 1\r\n\r\n",
        fields, body.size(), body);
  };
  Seeds all = {"GET /?query=SELECT+%27a%27&param_x=1&y HTTP/1.0\r\nAccept-Encoding: br;q=0.5, *;q=0, gzip\r\n\r\n",
               "POST http://host/ HTTP/1.1\r\nConnection: close\r\nContent-Length: 8\r\n\r\nSELECT 1", post("", kForm)};
  for (const std::string_view method : {"gzip", "deflate", "zstd", "lz4", "br"}) {
    all.push_back(post(fmt::format("Content-Encoding: {}\r\n", method),
                       chooseEncoding(method)->make_compressor(1)->compress(kForm, true)));
  }
  return all;
}
}  // namespace

std::vector<Target> requestTargets() { return {{"frames", runFrames, frameSeeds}, {"http", runHttp, httpSeeds}}; }
}  // namespace stoa::fuzz
