// The methods of Native.java that read a corpus: training and evaluation.
#include "common.h"

// In the order of Corpus.Kind.
enum { FILES, ROWS, DOCUMENTS };

static RelataRow* take_rows(Call* call, size_t count) {
  RelataRow* rows = allocate(call, count, sizeof *rows);
  for (size_t i = 0; rows && i < count; i++) {
    rows[i].instance = take_instance(call);
    rows[i].head_id = take_text(call);
    rows[i].tail_id = take_text(call);
    rows[i].label_count = take_int(call);
    rows[i].labels = take_texts(call, rows[i].label_count);
  }
  return rows;
}

static RelataAnnotatedDocument* take_annotated_documents(Call* call, size_t count) {
  RelataAnnotatedDocument* documents = allocate(call, count, sizeof *documents);
  for (size_t i = 0; documents && i < count; i++) {
    documents[i].document = take_document(call);
    documents[i].flags = take_int(call) ? RELATA_DOCUMENT_IS_SENTENCE : 0;
    documents[i].relation_count = take_int(call);
    RelataRelation* relations = allocate(call, documents[i].relation_count, sizeof *relations);
    for (size_t j = 0; relations && j < documents[i].relation_count; j++) {
      relations[j].head = take_int(call);
      relations[j].tail = take_int(call);
      relations[j].label = take_text(call);
    }
    documents[i].relations = relations;
  }
  return documents;
}

// Null if it could not be made. The reply then says why.
static RelataCorpus* take_corpus(Call* call) {
  const uint32_t kind = take_int(call);
  const size_t count = take_int(call);
  const void* items = kind == FILES  ? (const void*)take_texts(call, count)
                      : kind == ROWS ? (const void*)take_rows(call, count)
                                     : (const void*)take_annotated_documents(call, count);
  RelataCorpus* corpus = NULL;
  if (call->out_of_memory) return NULL;
  if (kind == FILES) relata_corpus_from_files(items, count, &corpus, &call->error);
  if (kind == ROWS) relata_corpus_from_rows(items, count, &corpus, &call->error);
  if (kind == DOCUMENTS) relata_corpus_from_documents(items, count, &corpus, &call->error);
  if (!corpus) put_outcome(call, call->error);
  return corpus;
}

// Frees `report`.
static void put_report(Call* call, RelataReport* report) {
  RelataReportView view = {.size = sizeof view};
  relata_report_view(report, &view, NULL);
  put_int(call, view.figure_count);
  for (size_t i = 0; i < view.figure_count; i++) {
    put_text(call, view.figures[i].name);
    put(call, &view.figures[i].value, sizeof(double));
  }
  put_text(call, view.json);
  put_long(call, view.bad_row_count);
  put_int(call, view.message_count);
  for (size_t i = 0; i < view.message_count; i++) put_text(call, view.messages[i]);
  relata_report_free(report);
}

// An option whose default only the library knows comes after whether it was set.
static void take_if_set(Call* call, void* option, size_t bytes) {
  if (take_int(call)) take(call, option, bytes);
}

static RelataTrainOptions take_train_options(Call* call) {
  RelataTrainOptions options;
  relata_train_options_init(&options, sizeof options);
  RelataText* start = take_int(call) ? &options.from_model : &options.encoder;
  *start = take_text(call);
  options.negative = take_text(call);
  options.pooling = take_text(call);
  options.markers = take_text(call);
  options.aggregator = take_text(call);
  options.classifier = take_text(call);
  options.joint = take_int(call);
  options.bags = take_int(call);
  options.skip_bad_rows = take_int(call);
  options.train_encoder = take_int(call);
  options.epochs = take_int(call);
  options.batch = take_int(call);
  options.window = take_int(call);
  options.device = take_int(call);
  options.gpu = take_int(call);
  take_if_set(call, &options.rate, sizeof(float));
  take_if_set(call, &options.dropout, sizeof(float));
  take_if_set(call, &options.validation, sizeof(float));
  take_if_set(call, &options.alpha, sizeof(float));
  _Static_assert(sizeof options.leaves == sizeof(jlong), "Java sends a long");
  take_if_set(call, &options.leaves, sizeof(jlong));
  take_if_set(call, &options.seed, sizeof(jlong));
  take_if_set(call, &options.checkpoint_every, sizeof(jlong));
  return options;
}

typedef struct {
  JNIEnv* env;
  jobject object;
  jmethodID hear;
} Listener;

// The library calls it on the thread that is training, so that thread's `env` is valid.
static bool forward_progress(void* context, const RelataProgress* news) {
  const Listener* listener = context;
  JNIEnv* env = listener->env;
  (*env)->CallVoidMethod(env, listener->object, listener->hear, (jint)news->kind, (jlong)news->step,
                         (jlong)news->steps, (jint)news->epoch, (jlong)news->count, news->loss,
                         news->validation_auc);
  return !(*env)->ExceptionCheck(env);
}

// An exception of the listener's stays pending, and so is what the call throws.
NATIVE(jbyteArray, train, jbyteArray request, jobject object, jlong cancel) {
  const jclass type = (*env)->GetObjectClass(env, object);
  Listener listener = {env, object, (*env)->GetMethodID(env, type, "hear", "(IJJIJDD)V")};
  if (!listener.hear) return NULL;
  Call call = begin(env, request);
  const RelataText path = take_text(&call);
  const RelataTrainOptions options = take_train_options(&call);
  RelataCorpus* corpus = take_corpus(&call);
  RelataReport* report = NULL;
  if (corpus && SUCCEEDS(&call, relata_train, corpus, path.data, path.length, &options,
                         forward_progress, &listener, pointer(cancel), &report))
    put_report(&call, report);
  relata_corpus_free(corpus);
  if (!(*env)->ExceptionCheck(env)) return finish(&call);
  discard(&call);
  return NULL;
}

NATIVE(jbyteArray, evaluate, jlong engine, jlong finder, jbyteArray request, jlong cancel) {
  Call call = begin(env, request);
  RelataEvaluateOptions options;
  relata_evaluate_options_init(&options, sizeof options);
  options.bags = take_int(&call);
  options.facts = take_int(&call);
  options.page = take_text(&call);
  RelataCorpus* corpus = take_corpus(&call);
  RelataReport* report = NULL;
  if (corpus && SUCCEEDS(&call, relata_engine_evaluate, pointer(engine), pointer(finder), corpus,
                         &options, pointer(cancel), &report))
    put_report(&call, report);
  relata_corpus_free(corpus);
  return finish(&call);
}
