// A call crosses JNI as two byte arrays: Request.java writes the one, and Reply.java reads the
// other. Values are in native byte order, without padding. Text and arrays start with their length.
#pragma once
#include <jni.h>
#include <relata.h>
#include <stdlib.h>
#include <string.h>

typedef struct Scratch {
  struct Scratch* next;
  max_align_t items[];
} Scratch;

typedef struct {
  JNIEnv* env;
  const char* cursor;  // in a copy of the request
  Scratch* scratch;    // freed when the call ends
  char* reply;
  size_t length, capacity;
  // Once set, nothing more is read or written, and the call ends in an OutOfMemoryError.
  bool out_of_memory;
  RelataError* error;
} Call;

// Zeroed memory that lasts until `finish`, or null.
static inline void* allocate(Call* call, size_t count, size_t size) {
  Scratch* block = call->out_of_memory ? NULL : calloc(1, sizeof *block + count * size);
  if (!block) {
    call->out_of_memory = true;
    return NULL;
  }
  block->next = call->scratch;
  call->scratch = block;
  return block->items;
}

// The request is copied, because a call may be long and must not hold up the garbage collector.
static inline Call begin(JNIEnv* env, jbyteArray request) {
  Call call = {.env = env};
  if (request) {
    const jsize length = (*env)->GetArrayLength(env, request);
    jbyte* copy = allocate(&call, length, 1);
    if (copy) (*env)->GetByteArrayRegion(env, request, 0, length, copy);
    call.cursor = (const char*)copy;
  }
  return call;
}

// ---- Reading the request ------------------------------------------------------------------------

static inline void take(Call* call, void* to, size_t bytes) {
  if (call->out_of_memory) return;
  memcpy(to, call->cursor, bytes);
  call->cursor += bytes;
}

static inline uint32_t take_int(Call* call) {
  uint32_t value = 0;
  take(call, &value, sizeof value);
  return value;
}

static inline uint64_t take_long(Call* call) {
  uint64_t value = 0;
  take(call, &value, sizeof value);
  return value;
}

static inline RelataText take_text(Call* call) {
  const size_t length = take_int(call);
  const RelataText text = {call->cursor, length};
  if (length) call->cursor += length;
  return text;
}

// An aligned copy of `count` plain values.
static inline void* take_array(Call* call, size_t count, size_t size) {
  void* items = allocate(call, count, size);
  take(call, items, count * size);
  return items;
}

// ---- Writing the reply --------------------------------------------------------------------------

static inline void put(Call* call, const void* from, size_t bytes) {
  if (call->out_of_memory || bytes == 0) return;
  const size_t needed = call->length + bytes;
  if (needed > call->capacity) {
    char* larger = needed <= INT32_MAX ? realloc(call->reply, 2 * needed + 512) : NULL;
    if (!larger) {
      call->out_of_memory = true;
      return;
    }
    call->reply = larger;
    call->capacity = 2 * needed + 512;
  }
  memcpy(call->reply + call->length, from, bytes);
  call->length = needed;
}

static inline void put_int(Call* call, int32_t value) { put(call, &value, sizeof value); }
static inline void put_long(Call* call, int64_t value) { put(call, &value, sizeof value); }
static inline void put_float(Call* call, float value) { put(call, &value, sizeof value); }

static inline void put_text(Call* call, RelataText text) {
  put_int(call, text.length);
  put(call, text.data, text.length);
}

static inline void put_string(Call* call, const char* string) {
  put_text(call, (RelataText){string, strlen(string)});
}

// A status and, if it is a failure, its message. Returns whether it is a success.
static inline bool put_outcome(Call* call, const RelataError* error) {
  put_int(call, relata_error_status(error));
  if (error) put_string(call, relata_error_message(error));
  return !error;
}

// Calls a function of relata.h, supplying its last parameter, and starts the reply with its
// outcome.
#define SUCCEEDS(call, function, ...) \
  (!(call)->out_of_memory &&          \
   (function(__VA_ARGS__, &(call)->error), put_outcome(call, (call)->error)))

// Ends a call that gives no reply.
static inline void discard(Call* call) {
  for (Scratch *block = call->scratch, *next; block; block = next) {
    next = block->next;
    free(block);
  }
  free(call->reply);
  relata_error_free(call->error);
}

static inline jbyteArray finish(Call* call) {
  JNIEnv* env = call->env;
  jbyteArray reply = NULL;
  if (call->out_of_memory) {
    const jclass thrown = (*env)->FindClass(env, "java/lang/OutOfMemoryError");
    if (thrown) (*env)->ThrowNew(env, thrown, "no room for a call to relata; try a smaller batch");
  } else if ((reply = (*env)->NewByteArray(env, call->length))) {
    (*env)->SetByteArrayRegion(env, reply, 0, call->length, (const jbyte*)call->reply);
  }
  discard(call);
  return reply;
}

// Defines a static method of Native.java. Its parameters follow the name.
#define NATIVE(result, name, ...) \
  JNIEXPORT result JNICALL Java_relata_Native_##name(JNIEnv* env, jclass class, ##__VA_ARGS__)

static inline void* pointer(jlong address) { return (void*)(intptr_t)address; }
