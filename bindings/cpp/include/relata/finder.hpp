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

  /// Opens the folder of a BERT token classifier. Of `options`, only the device counts.
  static Finder open_recognizer(const std::filesystem::path& path,
                                const OpenOptions& options = {}) {
    const RelataOpenOptions raw = detail::to_c(options);
    return Finder(detail::make<RelataFinder>(relata_finder_open_recognizer, path.c_str(),
                                             path.native().size(), &raw));
  }

  const RelataFinder* native_handle() const noexcept { return handle_.get(); }

 private:
  explicit Finder(RelataFinder* owned) noexcept : handle_(owned) {}

  detail::UniquePtr<RelataFinder, relata_finder_free> handle_;
};

}  // namespace relata
