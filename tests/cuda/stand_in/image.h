// Reading the compiled kernels that relata hands to the driver. The stand-in runs its own build of
// them, but only those that the real code holds, and only if a real card could load that code.
#pragma once

#include <elf.h>

#include <cstring>
#include <set>
#include <string>
#include <string_view>

struct Image {
  bool is_ptx = false;
  int capability = 0;  // that it was compiled for, or 0 if it is not an image
  std::set<std::string> kernels;

  explicit Image(const char* bytes) {
    if (std::strncmp(bytes, ELFMAG, SELFMAG) == 0)
      read_cubin(bytes);
    else
      read_ptx(bytes);
  }

  // Machine code runs on later cards of its own generation, and PTX on any later card.
  bool runs_on(int card) const {
    return capability <= card && (is_ptx || capability / 10 == card / 10);
  }

 private:
  void read_cubin(const char* bytes) {
    const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(bytes);
    // CUDA 13 writes version 8 of the format, which moved this field.
    capability = header.e_flags >> (header.e_ident[EI_ABIVERSION] < 8 ? 0 : 8) & 0xFF;
    const auto* sections = reinterpret_cast<const Elf64_Shdr*>(bytes + header.e_shoff);
    const char* names = bytes + sections[header.e_shstrndx].sh_offset;
    for (int i = 0; i < header.e_shnum; ++i) {
      const std::string_view name = names + sections[i].sh_name, code = ".text.";
      if (name.substr(0, code.size()) == code) kernels.emplace(name.substr(code.size()));
    }
  }

  void read_ptx(std::string_view text) {
    const std::string_view target = ".target sm_", entry = ".entry ";
    size_t at = text.find(target);
    if (at == text.npos) return;
    is_ptx = true, capability = std::atoi(&text[at + target.size()]);
    while ((at = text.find(entry, at)) != text.npos) {
      at += entry.size();
      kernels.emplace(text.substr(at, text.find('(', at) - at));
    }
  }
};
