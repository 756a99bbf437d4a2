// How calls and items fail.
#pragma once

#include <relata.h>

#include <memory>
#include <stdexcept>

namespace relata {

/// The values of RelataStatus, which documents them. A newer library may give others.
enum class Status : uint32_t {
  ok = RELATA_STATUS_OK,
  invalid_argument = RELATA_STATUS_INVALID_ARGUMENT,
  invalid_input = RELATA_STATUS_INVALID_INPUT,
  io = RELATA_STATUS_IO,
  damaged = RELATA_STATUS_DAMAGED,
  unsupported = RELATA_STATUS_UNSUPPORTED,
  limit = RELATA_STATUS_LIMIT,
  device = RELATA_STATUS_DEVICE,
  out_of_memory = RELATA_STATUS_OUT_OF_MEMORY,
  numeric = RELATA_STATUS_NUMERIC,
  cancelled = RELATA_STATUS_CANCELLED,
  forked = RELATA_STATUS_FORKED,
  internal = RELATA_STATUS_INTERNAL,
  not_found = RELATA_STATUS_NOT_FOUND,
  busy = RELATA_STATUS_BUSY,
  read_only = RELATA_STATUS_READ_ONLY,
  failed = RELATA_STATUS_FAILED,
};

/// The failure of a call or of one item.
class Error : public std::runtime_error {
 public:
  Error(Status status, const char* message) : std::runtime_error(message), status_(status) {}
  explicit Error(const RelataError* error)
      : Error(static_cast<Status>(relata_error_status(error)), relata_error_message(error)) {}

  Status status() const noexcept { return status_; }

 private:
  Status status_;
};

namespace detail {

template <auto free>
struct Deleter {
  template <class T>
  void operator()(T* handle) const noexcept {
    free(handle);
  }
};

template <class T, auto free>
using UniquePtr = std::unique_ptr<T, Deleter<free>>;

/// Calls a function of relata.h, supplying its last parameter, and throws if it fails.
template <class Function, class... Arguments>
void call(Function function, Arguments... arguments) {
  RelataError* error = nullptr;
  if (function(arguments..., &error) == RELATA_STATUS_OK) return;
  const UniquePtr<RelataError, relata_error_free> owned(error);
  throw Error(owned.get());
}

/// As `call`, for a function that makes a handle. The caller owns it.
template <class Handle, class Function, class... Arguments>
Handle* make(Function function, Arguments... arguments) {
  Handle* handle = nullptr;
  call(function, arguments..., &handle);
  return handle;
}

/// As `call`, for a function that fills a struct that starts with its size.
template <class Struct, class Function, class... Arguments>
Struct fill(Function function, Arguments... arguments) {
  Struct out{};
  out.size = sizeof out;
  call(function, arguments..., &out);
  return out;
}

/// The handle of an object that may be absent. The library would take that of a moved-from object
/// for none, and give other answers.
template <class Object>
auto optional_handle(const Object* object) -> decltype(object->native_handle()) {
  if (object && !object->native_handle())
    throw Error(Status::invalid_argument, "an object in the options was moved from");
  return object ? object->native_handle() : nullptr;
}

}  // namespace detail
}  // namespace relata
