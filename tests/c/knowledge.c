// Known and new facts through the C ABI.
#define _XOPEN_SOURCE 700
#include "corpus.h"

static RelataEngine* founders;

// Whether each of the story's two facts is known, as "10" or the like.
static bool marks(const RelataFinder* finder, const RelataKnowledgeBase* known,
                  const char* expected) {
  const RelataDocument story = {.text = text("Lee founded Nova. Zoe founded Orbis.")};
  RelataExtractOptions options = default_extract_options();
  options.known = known;
  RelataFacts* facts = NULL;
  OK(relata_engine_extract(founders, finder, &story, 1, &options, NULL, &facts, NULL));
  const RelataFactsView view = facts_of(facts);
  CHECK(view.count == 2 && equals(view.facts[1].tail, "Orbis"));
  const bool agrees =
      view.known[0] == (expected[0] == '1') && view.known[1] == (expected[1] == '1');
  relata_facts_free(facts);
  return agrees;
}

static void a_fact_may_call_an_entity_by_a_name_of_the_list(void) {
  const RelataName names[] = {{.name = text("Lee"), .id = text("p1")},
                              {.name = text("Lee Park"), .id = text("p1")},
                              {.name = text("Nova")},
                              {.name = text("Zoe")},
                              {.name = text("Orbis")}};
  const RelataText alias = names[1].name;
  const RelataNameRow rows[] = {
      {.name = names[0].name, .id = names[0].id, .aliases = &alias, .alias_count = 1},
      {.name = names[2].name},
      {.name = names[3].name},
      {.name = names[4].name}};
  RelataFinder *of_names = NULL, *of_rows = NULL;
  OK(relata_finder_from_names(names, 5, 0, &of_names, NULL));
  OK(relata_finder_from_name_rows(rows, 4, 0, &of_rows, NULL));
  RelataFinder* finders[] = {of_rows, of_names};
  const RelataTriple triple = {alias, text("founded"), text("Nova")};
  for (size_t i = 0; i < 2; i++) {
    RelataKnowledgeBase* known = NULL;
    OK(relata_knowledge_base_from_triples(&triple, 1, finders[i], &known, NULL));
    CHECK(marks(finders[i], known, "10") && marks(finders[i], NULL, "00"));
    relata_knowledge_base_free(known);
    relata_finder_free(finders[i]);
  }
}

static void a_file_gives_both_the_facts_and_the_names(void) {
  const Path path = path_in(scratch, "facts.csv");
  FILE* file = fopen(path.chars, "w");
  CHECK(file && fputs("Zoe,founded,Orbis\nLee,left,Nova\n", file) >= 0 && fclose(file) == 0);
  RelataKnowledgeBase* known = NULL;
  RelataFinder* finder = NULL;
  OK(relata_knowledge_base_open(path.chars, strlen(path.chars), NULL, &known, NULL));
  OK(relata_finder_from_knowledge_base(known, 0, &finder, NULL));
  CHECK(marks(finder, known, "01"));
  relata_knowledge_base_free(known);
  relata_finder_free(finder);
}

static void a_blank_part_of_a_triple_is_refused(void) {
  const RelataTriple triple = {text("Zoe"), text(" "), text("Orbis")};
  RelataKnowledgeBase* known = NULL;
  RelataError* error = NULL;
  CHECK(relata_knowledge_base_from_triples(&triple, 1, NULL, &known, &error) ==
        RELATA_STATUS_INVALID_INPUT);
  CHECK(!known && says(error, "triple 0: it has no `relation`"));
  relata_error_free(error);
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  begin(argv[1]);
  const RelataExample examples[] = {
      {.instance = instance("Ana founded Acme.", "Ana", "Acme"), .label = text("founded")},
      {.instance = instance("Ana founded Acme.", "Acme", "Ana"), .label = text("NA")}};
  OK(relata_index_in_memory(NULL, &founders, NULL));
  teach_all(founders, examples, 2);
  RUN(a_fact_may_call_an_entity_by_a_name_of_the_list);
  RUN(a_file_gives_both_the_facts_and_the_names);
  RUN(a_blank_part_of_a_triple_is_refused);
  relata_engine_close(founders);
  end();
}
