#include "server/shell/line_editor.h"
#include <histedit.h>
#include <algorithm>
#include <clocale>
#include <cstdlib>
#include <utility>
#include "common/error.h"
#include "common/text/ascii.h"
#include "common/text/utf8.h"
#include "server/shell/interrupts.h"
#include "server/shell/screen.h"

namespace stoa {
namespace {
using HistoryPtr = std::unique_ptr<History, void (*)(History*)>;
constexpr int kMaxHistoryEntries = 1000;
constexpr size_t kMaxChoicesListed = 100;

// A terminal that is asked to marks what is pasted, so that its tabs and line breaks are not taken for keys.
constexpr const char* kMarkPastes = "\x1B[?2004h";
constexpr const char* kStopMarkingPastes = "\x1B[?2004l";
constexpr const char* kPasteStart = "\x1B[200~";
constexpr std::wstring_view kPasteEnd = L"\x1B[201~";

std::string historyPath() {
  if (const char* chosen = std::getenv("STOA_HISTORY")) return chosen;
  const char* home = std::getenv("HOME");
  return home ? std::string(home) + "/.stoa_history" : "";
}

/// Empty if the file cannot be read.
HistoryPtr loadHistory(const std::string& path) {
  std::setlocale(LC_CTYPE, "C.UTF-8");  // libedit reads by the locale, and SQL is UTF-8 whatever that is.
  HistoryPtr entries(history_init(), history_end);
  HistEvent event;
  history(entries.get(), &event, H_SETSIZE, kMaxHistoryEntries);
  history(entries.get(), &event, H_SETUNIQUE, 1);
  history(entries.get(), &event, H_LOAD, path.c_str());
  return entries;
}

/// In any case, spelt as the first is.
std::string commonStart(const std::vector<std::string>& choices) {
  std::string_view common = choices.front();
  for (const std::string_view choice : choices) {
    while (!equalsIgnoringCase(common, choice.substr(0, common.size()))) common.remove_suffix(1);
  }
  while (!isValidUtf8(common)) common.remove_suffix(1);
  return std::string(common);
}

std::string inColumns(const std::vector<std::string>& choices, size_t screen_width) {
  const size_t shown = std::min(choices.size(), kMaxChoicesListed);
  size_t width = 0;
  for (size_t index = 0; index < shown; ++index) width = std::max(width, displayWidth(choices[index]) + 2);
  const size_t columns = std::max<size_t>(screen_width / width, 1);
  std::string text;
  for (size_t index = 0; index < shown; ++index) {
    const bool ends_line = (index + 1) % columns == 0 || index + 1 == shown;
    text += choices[index] + (ends_line ? "\n" : std::string(width - displayWidth(choices[index]), ' '));
  }
  return shown == choices.size() ? text : fmt::format("{}and {} more\n", text, choices.size() - shown);
}
}  // namespace

LineEditor::LineEditor(FILE* terminal, Completer completer)
    : terminal_(terminal),
      completer_(std::move(completer)),
      history_path_(historyPath()),
      history_(loadHistory(history_path_)),
      editor_(el_init("stoa", stdin, terminal, stderr), el_end) {
  STOA_CHECK(history_ && editor_);
  el_set(editor_.get(), EL_CLIENTDATA, this);
  el_set(editor_.get(), EL_PROMPT, +[](EditLine* editor) { return of(editor).prompt_.data(); });
  el_set(editor_.get(), EL_HIST, history, history_.get());
  el_set(editor_.get(), EL_SIGNAL, 1);
  bindKeys();
}

LineEditor& LineEditor::of(EditLine* editor) {
  void* self = nullptr;
  el_get(editor, EL_CLIENTDATA, &self);
  return *static_cast<LineEditor*>(self);
}

void LineEditor::bindKeys() {
  constexpr std::pair<const char*, const char*> kKeys[] = {{"^I", "complete"},
                                                           {"^C", "interrupt"},
                                                           {kPasteStart, "paste"},
                                                           {"^R", "em-inc-search-prev"},
                                                           {"^W", "ed-delete-prev-word"},
                                                           {"\x1B[3~", "ed-delete-next-char"},
                                                           {"\x1B[1;5C", "em-next-word"},
                                                           {"\x1B[1;5D", "ed-prev-word"},
                                                           {"\x1B[1~", "ed-move-to-beg"},
                                                           {"\x1B[4~", "ed-move-to-end"}};
  EditLine* editor = editor_.get();
  el_set(editor, EL_EDITOR, "emacs");
  // The wide functions keep these names as they are, where the narrow ones would leak copies.
  el_wset(editor, EL_ADDFN, L"complete", L"", +[](EditLine* self, wint_t) { return of(self).completeWord(); });
  el_wset(editor, EL_ADDFN, L"paste", L"", +[](EditLine* self, wint_t) { return of(self).takePaste(); });
  el_wset(
      editor, EL_ADDFN, L"interrupt", L"", +[](EditLine* self, wint_t) -> unsigned char {
        of(self).interrupted_ = true;
        return CC_EOF;
      });
  // While a line is edited Ctrl-C is a key: as a signal it would be missed if it came between two reads.
  el_set(editor, EL_SETTY, "-d", "-intr", nullptr);
  for (const auto& [key, command] : kKeys) el_set(editor, EL_BIND, key, command, nullptr);
  el_source(editor, nullptr);
}

LineEditor::Input LineEditor::read(std::string prompt) {
  prompt_ = std::move(prompt);
  interrupted_ = false;
  const Interrupts interrupts(Interrupts::Calls::Fail);
  el_resize(editor_.get());
  el_set(editor_.get(), EL_PREP_TERM,
         1);  // Before the prompt shows, or the terminal would act on the first keys itself.
  std::fputs(kMarkPastes, terminal_);
  int count = 0;
  const char* line = el_gets(editor_.get(), &count);
  std::fputs(kStopMarkingPastes, terminal_);
  if (!line) std::fputs("\n", terminal_);
  std::fflush(terminal_);
  if (!line) return {interrupted_ || Interrupts::happened() ? Input::Kind::Interrupt : Input::Kind::End};
  const std::string_view text = line;
  return {Input::Kind::Line, std::string(text.substr(0, text.size() - text.ends_with('\n')))};
}

void LineEditor::remember(std::string text) {
  text.erase(text.find_last_not_of(" \n") + 1);
  HistEvent event;
  history(history_.get(), &event, H_ENTER, text.c_str());
  const HistoryPtr stored = loadHistory(history_path_);  // Another shell may have added to it.
  history(stored.get(), &event, H_ENTER, text.c_str());
  history(stored.get(), &event, H_SAVE, history_path_.c_str());
}

unsigned char LineEditor::completeWord() {
  const LineInfo& info = *el_line(editor_.get());
  const std::string line(info.buffer, info.lastchar);
  const size_t cursor = info.cursor - info.buffer;
  const auto [typed_bytes, choices] = completer_(line, cursor);
  if (choices.empty()) return CC_REFRESH_BEEP;
  const std::string common = commonStart(choices);
  if (choices.size() > 1 && common.size() <= typed_bytes) {
    std::fputs(('\n' + inColumns(choices, widthOf(terminal_))).c_str(), terminal_);
    return CC_REDISPLAY;
  }
  const std::string_view typed = std::string_view(line).substr(cursor - typed_bytes, typed_bytes);
  el_deletestr(editor_.get(),
               static_cast<int>(typed.size() - std::count_if(typed.begin(), typed.end(), isContinuationByte)));
  el_insertstr(editor_.get(), common.c_str());
  return CC_REFRESH;
}

unsigned char LineEditor::takePaste() {
  std::wstring text;
  for (wchar_t next = 0; !text.ends_with(kPasteEnd);) {
    if (el_wgetc(editor_.get(), &next) != 1) return CC_ERROR;
    text += next == L'\r' ? L'\n' : next;
  }
  text.resize(text.size() - kPasteEnd.size());
  el_winsertstr(editor_.get(), text.c_str());
  return CC_REFRESH;
}
}  // namespace stoa
