// The methods of Native.java that find entities and facts.
#include "common.h"

// ---- Finders ------------------------------------------------------------------------------------

// Hands `finder`, which is null if making it failed, over to Java.
static jbyteArray finish_finder(Call* call, RelataFinder* finder) {
  put_long(call, (intptr_t)finder);
  const jbyteArray reply = finish(call);
  if (!reply) relata_finder_free(finder);
  return reply;
}

NATIVE(jbyteArray, finderFromNames, jbyteArray request) {
  Call call = begin(env, request);
  const uint64_t flags = take_int(&call) ? RELATA_NAMES_IGNORE_CASE : 0;
  const size_t count = take_int(&call);
  RelataName* names = allocate(&call, count, sizeof *names);
  for (size_t i = 0; names && i < count; i++) {
    names[i].name = take_text(&call);
    names[i].id = take_text(&call);
    names[i].kind = take_text(&call);
  }
  RelataFinder* finder = NULL;
  (void)SUCCEEDS(&call, relata_finder_from_names, names, count, flags, &finder);
  return finish_finder(&call, finder);
}

NATIVE(jbyteArray, finderFromNameRows, jbyteArray request) {
  Call call = begin(env, request);
  const uint64_t flags = take_int(&call) ? RELATA_NAMES_IGNORE_CASE : 0;
  const size_t count = take_int(&call);
  RelataNameRow* rows = allocate(&call, count, sizeof *rows);
  for (size_t i = 0; rows && i < count; i++) {
    rows[i].name = take_text(&call);
    rows[i].id = take_text(&call);
    rows[i].kind = take_text(&call);
    rows[i].alias_count = take_int(&call);
    rows[i].aliases = take_texts(&call, rows[i].alias_count);
  }
  RelataFinder* finder = NULL;
  (void)SUCCEEDS(&call, relata_finder_from_name_rows, rows, count, flags, &finder);
  return finish_finder(&call, finder);
}

NATIVE(jbyteArray, openRecognizer, jbyteArray request) {
  Call call = begin(env, request);
  const RelataText path = take_text(&call);
  const RelataOpenOptions options = take_open_options(&call);
  RelataFinder* finder = NULL;
  (void)SUCCEEDS(&call, relata_finder_open_recognizer, path.data, path.length, &options, &finder);
  return finish_finder(&call, finder);
}

NATIVE(void, freeFinder, jlong finder) { relata_finder_free(pointer(finder)); }

// ---- Knowledge bases ----------------------------------------------------------------------------

// As `finish_finder`.
static jbyteArray finish_knowledge_base(Call* call, RelataKnowledgeBase* known) {
  put_long(call, (intptr_t)known);
  const jbyteArray reply = finish(call);
  if (!reply) relata_knowledge_base_free(known);
  return reply;
}

NATIVE(jbyteArray, openKnowledgeBase, jlong finder, jbyteArray request) {
  Call call = begin(env, request);
  const RelataText path = take_text(&call);
  RelataKnowledgeBase* known = NULL;
  (void)SUCCEEDS(&call, relata_knowledge_base_open, path.data, path.length, pointer(finder),
                 &known);
  return finish_knowledge_base(&call, known);
}

NATIVE(jbyteArray, knowledgeBaseFromTriples, jlong finder, jbyteArray request) {
  Call call = begin(env, request);
  const size_t count = take_int(&call);
  RelataTriple* triples = allocate(&call, count, sizeof *triples);
  for (size_t i = 0; triples && i < count; i++) {
    triples[i].head = take_text(&call);
    triples[i].relation = take_text(&call);
    triples[i].tail = take_text(&call);
  }
  RelataKnowledgeBase* known = NULL;
  (void)SUCCEEDS(&call, relata_knowledge_base_from_triples, triples, count, pointer(finder),
                 &known);
  return finish_knowledge_base(&call, known);
}

NATIVE(jbyteArray, finderFromKnowledgeBase, jlong known, jboolean ignore_case) {
  Call call = begin(env, NULL);
  const uint64_t flags = ignore_case ? RELATA_NAMES_IGNORE_CASE : 0;
  RelataFinder* finder = NULL;
  (void)SUCCEEDS(&call, relata_finder_from_knowledge_base, pointer(known), flags, &finder);
  return finish_finder(&call, finder);
}

NATIVE(void, freeKnowledgeBase, jlong known) { relata_knowledge_base_free(pointer(known)); }

// ---- Extraction ---------------------------------------------------------------------------------

static RelataExtractOptions take_extract_options(Call* call) {
  RelataExtractOptions options;
  relata_extract_options_init(&options, sizeof options);
  options.merge = take_int(call);
  options.unsplit = take_int(call);
  options.type_rule_count = take_int(call);
  RelataTypeRule* rules = allocate(call, options.type_rule_count, sizeof *rules);
  for (size_t i = 0; rules && i < options.type_rule_count; i++) {
    rules[i].relation = take_text(call);
    rules[i].head = take_text(call);
    rules[i].tail = take_text(call);
  }
  options.type_rules = rules;
  return options;
}

static void put_fact(Call* call, const RelataFact* fact, const RelataSupport* all_supports) {
  put_text(call, fact->head);
  put_text(call, fact->head_kind);
  put_text(call, fact->relation);
  put_text(call, fact->tail);
  put_text(call, fact->tail_kind);
  put_float(call, fact->score);
  put_int(call, fact->engine);
  put_int(call, fact->support_count);
  for (size_t i = 0; i < fact->support_count; i++) {
    const RelataSupport* support = &all_supports[fact->first_support + i];
    put_int(call, support->document);
    put_span(call, support->sentence);
    put_span(call, support->head);
    put_span(call, support->tail);
    put_float(call, support->score);
    put_int(call, support->limited);
    put_int(call, support->truncated);
    put_int(call, support->reduced);
  }
}

// Frees `facts`.
static void put_facts(Call* call, RelataFacts* facts) {
  RelataFactsView view = {.size = sizeof view};
  relata_facts_view(facts, &view, NULL);
  put_int(call, view.count);
  for (size_t i = 0; i < view.count; i++) {
    put_fact(call, &view.facts[i], view.supports);
    put_text(call, view.descriptions[i]);
    put_int(call, view.known[i]);
  }
  put_int(call, view.notice_count);
  for (size_t i = 0; i < view.notice_count; i++) {
    const RelataNotice* notice = &view.notices[i];
    put_int(call, notice->document);
    put_span(call, notice->sentence);
    put_int(call, notice->status);
    put_string(call, notice->message);
  }
  relata_facts_free(facts);
}

NATIVE(jbyteArray, extract, jlong engine, jlong finder, jlong known, jbyteArray request,
       jlong cancel) {
  Call call = begin(env, request);
  RelataExtractOptions options = take_extract_options(&call);
  options.known = pointer(known);
  const size_t count = take_int(&call);
  RelataDocument* documents = allocate(&call, count, sizeof *documents);
  for (size_t i = 0; documents && i < count; i++) documents[i] = take_document(&call);
  RelataFacts* facts = NULL;
  if (SUCCEEDS(&call, relata_engine_extract, pointer(engine), pointer(finder), documents, count,
               &options, pointer(cancel), &facts))
    put_facts(&call, facts);
  return finish(&call);
}
