// Labelled data for training and evaluation, and what those calls report.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "batch.hpp"
#include "input.hpp"

namespace relata {

/// An instance and the relations that hold in it.
struct Row {
  Instance instance;
  /// At least one: the negative label, such as "NA", if no relation holds.
  std::vector<std::string_view> labels;
  /// Rows with the same two ids are one bag. An empty id is the entity's text.
  std::string_view head_id = {};
  std::string_view tail_id = {};
};

/// A relation between two mentions, which are given by their positions in a document's list.
struct Relation {
  size_t head;
  size_t tail;
  std::string_view label;
};

/// A text with all its entities and all its relations: a pair that is not listed is unrelated.
struct AnnotatedDocument {
  std::string_view text;
  /// Those with the same id are one entity.
  std::vector<Mention> mentions;
  std::vector<Relation> relations;
  /// Whether the text is one sentence, which is never split.
  bool is_sentence = false;
};

/// Labelled data. It keeps a copy of what it is given. See RelataCorpus.
class Corpus {
 public:
  /// Corpus files, which each call reads again.
  static Corpus from_files(const std::vector<std::filesystem::path>& paths) {
    std::vector<RelataText> raw;
    for (const auto& path : paths) raw.push_back(detail::to_c(std::string_view(path.native())));
    return Corpus(relata_corpus_from_files, raw);
  }

  static Corpus from_rows(const std::vector<Row>& rows) {
    // Sized once, because `raw` points into it.
    std::vector<std::vector<RelataText>> labels(rows.size());
    std::vector<RelataRow> raw(rows.size());
    for (size_t i = 0; i < rows.size(); i++) {
      labels[i] = detail::to_c(rows[i].labels);
      raw[i].instance = detail::to_c(rows[i].instance);
      raw[i].labels = labels[i].data();
      raw[i].label_count = labels[i].size();
      raw[i].head_id = detail::to_c(rows[i].head_id);
      raw[i].tail_id = detail::to_c(rows[i].tail_id);
    }
    return Corpus(relata_corpus_from_rows, raw);
  }

  static Corpus from_documents(const std::vector<AnnotatedDocument>& documents) {
    // Sized once, because `raw` points into them.
    std::vector<std::vector<RelataMention>> mentions(documents.size());
    std::vector<std::vector<RelataRelation>> relations(documents.size());
    std::vector<RelataAnnotatedDocument> raw(documents.size());
    for (size_t i = 0; i < documents.size(); i++) {
      mentions[i] = detail::to_c(documents[i].mentions);
      for (const auto& [head, tail, label] : documents[i].relations)
        relations[i].push_back({head, tail, detail::to_c(label)});
      raw[i].document = {detail::to_c(documents[i].text), mentions[i].data(), mentions[i].size()};
      raw[i].relations = relations[i].data();
      raw[i].relation_count = relations[i].size();
      raw[i].flags = documents[i].is_sentence ? RELATA_DOCUMENT_IS_SENTENCE : 0;
    }
    return Corpus(relata_corpus_from_documents, raw);
  }

  const RelataCorpus* native_handle() const noexcept { return handle_.get(); }

 private:
  template <class Function, class Item>
  Corpus(Function function, const std::vector<Item>& items)
      : handle_(detail::make<RelataCorpus>(function, items.data(), items.size())) {}

  detail::UniquePtr<RelataCorpus, relata_corpus_free> handle_;
};

/// The outcome of training or evaluation. It owns its data. See RelataReportView.
struct Report {
  /// Its numbers by name, such as "micro_f1" or "accepted.precision". Scores are percentages.
  std::map<std::string, double> figures;
  /// All of it, as one JSON object.
  std::string json;
  /// How many bad rows were left out, and what is wrong with the first 20.
  size_t bad_row_count;
  std::vector<std::string> messages;
};

namespace detail {

/// Copies a report, and frees it.
inline Report take_report(RelataReport* handle) {
  const UniquePtr<RelataReport, relata_report_free> owned(handle);
  const auto view = fill<RelataReportView>(relata_report_view, handle);
  Report report{{}, std::string(from_c(view.json)), view.bad_row_count, {}};
  for (const RelataFigure& figure : Span(view.figures, view.figure_count))
    report.figures.emplace(from_c(figure.name), figure.value);
  for (RelataText message : Span(view.messages, view.message_count))
    report.messages.emplace_back(from_c(message));
  return report;
}

}  // namespace detail
}  // namespace relata
