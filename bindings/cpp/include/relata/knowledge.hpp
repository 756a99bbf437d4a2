// Facts that are already known, by which extraction tells them from new ones.
#pragma once

#include <filesystem>
#include <vector>

#include "finder.hpp"

namespace relata {

/// One known fact. Its head and tail are names or ids.
struct Triple {
  std::string_view head;
  std::string_view relation;
  std::string_view tail;
};

/// Threads may share one, which must outlive their calls. `names` is the name list that will find
/// the mentions, if any: a fact may call one of its entities by the id or by any name.
class KnowledgeBase {
 public:
  /// Reads a file, as the command's `--kb` does.
  static KnowledgeBase open(const std::filesystem::path& path, const Finder* names = nullptr) {
    return KnowledgeBase(detail::make<RelataKnowledgeBase>(relata_knowledge_base_open, path.c_str(),
                                                           path.native().size(),
                                                           detail::optional_handle(names)));
  }

  static KnowledgeBase from_triples(const std::vector<Triple>& triples,
                                    const Finder* names = nullptr) {
    std::vector<RelataTriple> raw;
    for (const auto& [head, relation, tail] : triples)
      raw.push_back({detail::to_c(head), detail::to_c(relation), detail::to_c(tail)});
    return KnowledgeBase(detail::make<RelataKnowledgeBase>(relata_knowledge_base_from_triples,
                                                           raw.data(), raw.size(),
                                                           detail::optional_handle(names)));
  }

  /// Finds its entities by their names.
  Finder finder(LetterCase letter_case = LetterCase::match) const {
    return Finder(detail::make<RelataFinder>(relata_finder_from_knowledge_base, native_handle(),
                                             static_cast<uint64_t>(letter_case)));
  }

  const RelataKnowledgeBase* native_handle() const noexcept { return handle_.get(); }

 private:
  explicit KnowledgeBase(RelataKnowledgeBase* owned) noexcept : handle_(owned) {}

  detail::UniquePtr<RelataKnowledgeBase, relata_knowledge_base_free> handle_;
};

}  // namespace relata
