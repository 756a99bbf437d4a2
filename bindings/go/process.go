package relata

// #include <relata.h>
// extern void relataGoLog(void*, RelataLogLevel, char*);
import "C"

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"unsafe"
)

// Version returns the library's version, such as "0.1.0".
func Version() string { return C.GoString(C.relata_version()) }

// SetThreads sizes the one pool of CPU threads that all engines share. 0, the default, means the
// process's CPU quota.
func SetThreads(count int) error {
	if err := checkOptions(count); err != nil {
		return err
	}
	return check(func(failure errorOut) C.RelataStatus {
		return C.relata_set_threads(C.size_t(count), failure)
	})
}

var (
	currentLogger atomic.Pointer[slog.Logger]
	forwardLog    sync.Once
)

// SetLogger sends log messages to logger, or nowhere if it is nil, which is the default. Its handler
// must not call relata.
func SetLogger(logger *slog.Logger) {
	currentLogger.Store(logger)
	forwardLog.Do(func() { C.relata_set_log(C.RelataLogCallback(C.relataGoLog), nil) })
}

//export relataGoLog
func relataGoLog(_ unsafe.Pointer, level C.RelataLogLevel, message *C.char) {
	// A handler's panic must not unwind through the library.
	defer func() { _ = recover() }()
	severity := slog.LevelInfo
	switch level {
	case C.RELATA_LOG_LEVEL_ERROR:
		severity = slog.LevelError
	case C.RELATA_LOG_LEVEL_WARNING:
		severity = slog.LevelWarn
	}
	if logger := currentLogger.Load(); logger != nil {
		logger.Log(context.Background(), severity, C.GoString(message))
	}
}
