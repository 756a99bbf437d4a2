// Settings of the whole process: threads and logging.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string_view>
#include <utility>

#include "error.hpp"

namespace relata {

inline std::string_view version() noexcept { return relata_version(); }

/// Sizes the one pool of CPU threads that all engines share. 0 means the process's CPU quota.
inline void set_threads(size_t count) { detail::call(relata_set_threads, count); }

enum class LogLevel : uint32_t {
  error = RELATA_LOG_LEVEL_ERROR,
  warning = RELATA_LOG_LEVEL_WARNING,
  info = RELATA_LOG_LEVEL_INFO,
};

/// May run on any thread, on several at once, and must not call relata. Exceptions are dropped.
using Logger = std::function<void(LogLevel, std::string_view)>;

/// Sends log messages to `logger`, or nowhere if it is empty, which is the default.
inline void set_logger(Logger logger) {
  static std::mutex mutex;
  // Not destroyed at exit, when the library's threads may still log.
  static Logger* current = nullptr;

  const RelataLogCallback forward = [](void* context, RelataLogLevel level, const char* message) {
    try {
      (*static_cast<Logger*>(context))(static_cast<LogLevel>(level), message);
    } catch (...) {
      // An exception must not unwind through the library.
    }
  };
  Logger* next = logger ? new Logger(std::move(logger)) : nullptr;
  const std::lock_guard lock(mutex);
  relata_set_log(next ? forward : nullptr, next);
  delete std::exchange(current, next);
}

}  // namespace relata
