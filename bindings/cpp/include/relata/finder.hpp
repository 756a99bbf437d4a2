// Ways to find entities in raw text.
#pragma once

#include <filesystem>
#include <vector>

#include "device.hpp"
#include "input.hpp"

namespace relata {

enum class LetterCase : uint64_t { match = 0, ignore = RELATA_NAMES_IGNORE_CASE };

/// A name list or an entity recogniser. Threads may share one, which must outlive their calls.
class Finder {
 public:
  /// Finds names as whole words, the longest first.
  static Finder from_names(const std::vector<Name>& names,
                           LetterCase letter_case = LetterCase::match) {
    const auto raw = detail::to_c(names);
    return Finder(detail::make<RelataFinder>(relata_finder_from_names, raw.data(), raw.size(),
                                             static_cast<uint64_t>(letter_case)));
  }

  /// As `from_names`, for a name list. Rows with the same id are one entity: it has the names of
  /// them all, and the type that any of them gives.
  static Finder from_name_rows(const std::vector<NameRow>& rows,
                               LetterCase letter_case = LetterCase::match) {
    // Sized once, because `raw` points into it.
    std::vector<std::vector<RelataText>> aliases(rows.size());
    std::vector<RelataNameRow> raw(rows.size());
    for (size_t i = 0; i < rows.size(); i++) {
      aliases[i] = detail::to_c(rows[i].aliases);
      raw[i] = {detail::to_c(rows[i].name), detail::to_c(rows[i].id), detail::to_c(rows[i].kind),
                aliases[i].data(), aliases[i].size()};
    }
    return Finder(detail::make<RelataFinder>(relata_finder_from_name_rows, raw.data(), raw.size(),
                                             static_cast<uint64_t>(letter_case)));
  }

  /// Opens the folder of a BERT token classifier. Of `options`, only the device counts.
  static Finder open_recognizer(const std::filesystem::path& path,
                                const OpenOptions& options = {}) {
    const RelataOpenOptions raw = detail::to_c(options);
    return Finder(detail::make<RelataFinder>(relata_finder_open_recognizer, path.c_str(),
                                             path.native().size(), &raw));
  }

  const RelataFinder* native_handle() const noexcept { return handle_.get(); }

 private:
  friend class KnowledgeBase;

  explicit Finder(RelataFinder* owned) noexcept : handle_(owned) {}

  detail::UniquePtr<RelataFinder, relata_finder_free> handle_;
};

}  // namespace relata
