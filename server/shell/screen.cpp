#include "server/shell/screen.h"
#include <sys/ioctl.h>
#include <unistd.h>
#include <cstring>
#include <utility>
#include "common/error.h"
#include "engine/formats/output/cell_text.h"

namespace stoa {
namespace {
constexpr std::string_view kClearLine = "\r\x1B[K";
}  // namespace

void writeOutput(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) == bytes.size() && std::fflush(stdout) == 0) return;
  throw Error(ErrorCode::CANNOT_WRITE_TO_FILE_DESCRIPTOR, "Cannot write to standard output: {}", std::strerror(errno));
}

size_t widthOf(FILE* terminal) {
  constexpr size_t kUsualWidth = 80;
  winsize size{};
  return ioctl(fileno(terminal), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : kUsualWidth;
}

Screen::Screen() : terminal_(isatty(STDOUT_FILENO) ? stdout : stderr) {}

void Screen::writeResult(std::string_view bytes) {
  if (bytes.empty()) return;
  const LockGuard lock(mutex_);
  clearProgress();
  writeOutput(bytes);
  is_inside_line_ = terminal_ == stdout && !bytes.ends_with('\n');
}

void Screen::say(std::string_view message) {
  const LockGuard lock(mutex_);
  clearProgress();
  if (std::exchange(is_inside_line_, false)) put("\n");
  put(visibleValue(message, false) + '\n');
}

void Screen::showProgress(std::string_view line) {
  const LockGuard lock(mutex_);
  if (is_inside_line_ || !isatty(fileno(terminal_))) return;
  put(fmt::format("{}{}", kClearLine, line.substr(0, widthOf(terminal_) - 1)));
  shows_progress_ = true;
}

void Screen::clearProgress() {
  if (std::exchange(shows_progress_, false)) put(kClearLine);
}

void Screen::put(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), terminal_);
  std::fflush(terminal_);
}
}  // namespace stoa
