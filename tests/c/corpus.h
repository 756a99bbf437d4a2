// What the C tests of training and evaluation share. `begin` takes the fixtures' folder. It needs
// _XOPEN_SOURCE.
#pragma once
#include <ftw.h>
#include <unistd.h>

#include "check.h"

enum { PATH_BYTES = 512 };
static const char* fixtures;
static char scratch[] = "/tmp/relata-corpus-XXXXXX";

typedef struct {
  char chars[PATH_BYTES];
} Path;

static inline Path path_in(const char* folder, const char* name) {
  Path path;
  CHECK(snprintf(path.chars, PATH_BYTES, "%s/%s", folder, name) < PATH_BYTES);
  return path;
}

static inline void begin(const char* folder) {
  fixtures = folder;
  CHECK(mkdtemp(scratch));
}

static inline int remove_entry(const char* path, const struct stat* status, int kind,
                               struct FTW* place) {
  (void)status, (void)kind, (void)place;
  return remove(path);
}

static inline void end(void) { CHECK(nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0); }

static inline RelataCorpus* corpus_of_fixture(const char* name) {
  const Path path = path_in(fixtures, name);
  const RelataText named = text(path.chars);
  RelataCorpus* corpus = NULL;
  OK(relata_corpus_from_files(&named, 1, &corpus, NULL));
  return corpus;
}

static inline RelataCorpus* corpus_of_rows(const RelataRow* rows, size_t count) {
  RelataCorpus* corpus = NULL;
  OK(relata_corpus_from_rows(rows, count, &corpus, NULL));
  return corpus;
}

static inline RelataRow row(const char* sentence, const char* head, const char* tail,
                            const RelataText* label) {
  return (RelataRow){.instance = instance(sentence, head, tail), .labels = label, .label_count = 1};
}

// "Ana Lee founded Acme.", and the same with a relation to a mention that it lacks.
static inline RelataCorpus* corpus_of_documents(bool with_bad_one) {
  const char* story = "Ana Lee founded Acme.";
  RelataMention mentions[] = {{.entity = find(story, "Ana Lee")}, {.entity = find(story, "Acme")}};
  mentions[0].entity.kind = text("PER"), mentions[1].entity.kind = text("ORG");
  const RelataDocument document = {text(story), mentions, 2};
  const RelataRelation good = {0, 1, text("founded")}, bad = {0, 2, text("founded")};
  const RelataAnnotatedDocument documents[] = {{document, &good, 1, RELATA_DOCUMENT_IS_SENTENCE},
                                               {document, &bad, 1, 0}};
  RelataCorpus* corpus = NULL;
  OK(relata_corpus_from_documents(documents, 1 + with_bad_one, &corpus, NULL));
  return corpus;
}

static inline RelataReportView contents(const RelataReport* report) {
  RelataReportView view = {.size = sizeof view};
  OK(relata_report_view(report, &view, NULL));
  return view;
}

// -1 if the report has none of that name.
static inline double figure(const RelataReport* report, const char* name) {
  const RelataReportView view = contents(report);
  for (size_t i = 0; i < view.figure_count; i++) {
    if (equals(view.figures[i].name, name)) return view.figures[i].value;
  }
  return -1;
}

static inline bool starts_with(RelataText found, const char* start) {
  return found.length >= strlen(start) && memcmp(found.data, start, strlen(start)) == 0;
}
