package relata;

import java.util.Arrays;

/** Why a call or an item failed. */
public enum Status {
  /** The call itself is wrong, such as by an option out of range. */
  INVALID_ARGUMENT(1),
  /** An item is wrong: a bad span, a lone surrogate. */
  INVALID_INPUT(2),
  /** The operating system refused a read or a write. */
  IO(3),
  /** A stored model or index is cut off, inconsistent or not one of ours. */
  DAMAGED(4),
  /** Well formed, but beyond this build or this engine. */
  UNSUPPORTED(5),
  /** A stated limit on size was passed. */
  LIMIT(6),
  /** The GPU is missing or failed. */
  DEVICE(7),
  /** The GPU has no room, even for the smallest batch. The next call may succeed. */
  OUT_OF_MEMORY(8),
  /** The arithmetic overflowed, so there is no score to give. */
  NUMERIC(9),
  /** The call's {@link Cancellation} was cancelled. */
  CANCELLED(10),
  /** The engine was opened before a fork, and this is the child. */
  FORKED(11),
  /** A bug in relata. */
  INTERNAL(12),
  /** No stored example has that id. */
  NOT_FOUND(13),
  /** Another engine holds the index file, or a model's queue is full. Try again later. */
  BUSY(14),
  /** A write to an index that is open for reading. */
  READ_ONLY(15),
  /** An earlier fault left the engine unusable; open a new one. */
  FAILED(16),
  /** A status from a library that is newer than this jar. */
  UNKNOWN(-1);

  /** The value of RelataStatus. */
  final int code;

  Status(int code) {
    this.code = code;
  }

  static Status of(int code) {
    return Arrays.stream(values()).filter(status -> status.code == code).findAny().orElse(UNKNOWN);
  }
}
