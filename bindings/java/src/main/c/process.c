// The methods of Native.java that need no engine: version, threads, cancellation and logging.
#include "wire.h"

NATIVE(jstring, version) {
  // ASCII, which modified UTF-8 leaves as it is.
  return (*env)->NewStringUTF(env, relata_version());
}

NATIVE(jbyteArray, setThreads, jint count) {
  Call call = begin(env, NULL);
  (void)SUCCEEDS(&call, relata_set_threads, (size_t)count);
  return finish(&call);
}

NATIVE(jlong, newCancel) { return (intptr_t)relata_cancel_new(); }
NATIVE(void, raiseCancel, jlong cancel) { relata_cancel_raise(pointer(cancel)); }
NATIVE(void, freeCancel, jlong cancel) { relata_cancel_free(pointer(cancel)); }

static JavaVM* vm;
static jmethodID log_method;

// `native` is a global reference to the class Native.
static void forward_log(void* native, RelataLogLevel level, const char* message) {
  JNIEnv* env = NULL;
  // Messages are rare, so one of the library's threads is attached only while it logs.
  const bool foreign = (*vm)->GetEnv(vm, (void**)&env, JNI_VERSION_10) != JNI_OK;
  if (foreign && (*vm)->AttachCurrentThreadAsDaemon(vm, (void**)&env, NULL) != JNI_OK) return;
  const jsize length = strlen(message);
  const jbyteArray bytes = (*env)->NewByteArray(env, length);
  if (bytes) {
    (*env)->SetByteArrayRegion(env, bytes, 0, length, (const jbyte*)message);
    (*env)->CallStaticVoidMethod(env, native, log_method, (jint)level, bytes);
    (*env)->DeleteLocalRef(env, bytes);
  }
  // A logger's failure is not that of the call that logged.
  (*env)->ExceptionClear(env);
  if (foreign) (*vm)->DetachCurrentThread(vm);
}

// The method is synchronized. While logging is on, the reference keeps this code from being
// unloaded.
NATIVE(void, setLogging, jboolean on) {
  static jobject native;
  if (on && !native) {
    log_method = (*env)->GetStaticMethodID(env, class, "log", "(I[B)V");
    if (!log_method || (*env)->GetJavaVM(env, &vm) != JNI_OK) return;
    native = (*env)->NewGlobalRef(env, class);
  }
  relata_set_log(on && native ? forward_log : NULL, native);
  if (!on && native) {
    (*env)->DeleteGlobalRef(env, native);
    native = NULL;
  }
}
