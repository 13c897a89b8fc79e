// The program's own names come from its file's symbol table, as few are exported. Libraries' come from the loader.
#include "metrics/symbols.h"
#include <cxxabi.h>
#include <dlfcn.h>
#include <link.h>
#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <vector>

namespace stoa {
namespace {
template <class T>
std::vector<T> readItems(std::ifstream& file, uint64_t offset, uint64_t bytes) {
  std::vector<T> items(bytes / sizeof(T));
  file.seekg(static_cast<std::streamoff>(offset));
  file.read(reinterpret_cast<char*>(items.data()), static_cast<std::streamsize>(items.size() * sizeof(T)));
  return file ? items : std::vector<T>();
}

/// Empty if the program has been stripped.
class ProgramSymbols {
 public:
  ProgramSymbols() {
    const auto note_base = [](dl_phdr_info* program, size_t /*size*/, void* base) {
      *static_cast<uint64_t*>(base) = program->dlpi_addr;
      return 1;  // The program comes first.
    };
    dl_iterate_phdr(note_base, &base_);

    std::ifstream file("/proc/self/exe", std::ios::binary);
    for (const Elf64_Ehdr& header : readItems<Elf64_Ehdr>(file, 0, sizeof(Elf64_Ehdr))) {
      const auto sections = readItems<Elf64_Shdr>(file, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
      for (const Elf64_Shdr& section : sections) {
        if (section.sh_type != SHT_SYMTAB) continue;
        functions_ = readItems<Elf64_Sym>(file, section.sh_offset, section.sh_size);
        names_ = readItems<char>(file, sections.at(section.sh_link).sh_offset, sections.at(section.sh_link).sh_size);
      }
    }
    std::erase_if(functions_, [this](const Elf64_Sym& symbol) {
      return ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_size == 0 || symbol.st_name >= names_.size();
    });
    std::sort(functions_.begin(), functions_.end(),
              [](const auto& left, const auto& right) { return left.st_value < right.st_value; });
  }

  const char* find(uint64_t address) const {
    const uint64_t offset = address - base_;
    auto found = std::partition_point(functions_.begin(), functions_.end(),
                                      [&](const auto& symbol) { return symbol.st_value <= offset; });
    if (found == functions_.begin()) return nullptr;
    --found;
    return offset - found->st_value < found->st_size ? &names_[found->st_name] : nullptr;
  }

 private:
  uint64_t base_ = 0;
  std::vector<Elf64_Sym> functions_;
  std::vector<char> names_;
};
}  // namespace

std::string_view symbolAt(uint64_t address) {
  static const ProgramSymbols program;
  if (const char* name = program.find(address)) return name;
  Dl_info library{};
  const bool found = dladdr(reinterpret_cast<void*>(address), &library) != 0;  // NOLINT(performance-no-int-to-ptr)
  return found && library.dli_sname ? library.dli_sname : "";
}

std::string demangle(const std::string& symbol) {
  constexpr size_t kMaxBytes = 1024;  // The demangler recurses, and its input may be any user's text.
  if (!symbol.starts_with("_Z") || symbol.size() > kMaxBytes) return symbol;
  const std::unique_ptr<char, void (*)(void*)> name(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr),
                                                    std::free);
  return name ? name.get() : symbol;
}
}  // namespace stoa
