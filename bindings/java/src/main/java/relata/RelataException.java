package relata;

/** The failure of a call or of one item. The failures that callers tell apart have subclasses. */
public sealed class RelataException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The exact cause. */
  private final Status status;

  private RelataException(Status status, String message) {
    super(message);
    this.status = status;
  }

  /** The exact cause. */
  public Status status() {
    return status;
  }

  static RelataException of(Status status, String message) {
    return switch (status) {
      case INVALID_ARGUMENT, INVALID_INPUT, LIMIT -> new InvalidInput(status, message);
      case IO, DAMAGED, READ_ONLY -> new Storage(status, message);
      case DEVICE, OUT_OF_MEMORY -> new DeviceFailure(status, message);
      case NOT_FOUND -> new NotFound(status, message);
      case BUSY -> new Busy(status, message);
      case CANCELLED -> new Cancelled(status, message);
      default -> new RelataException(status, message);
    };
  }

  /** An item or an argument is wrong, or too large. Trying again will not help. */
  public static final class InvalidInput extends RelataException {
    private static final long serialVersionUID = 1;

    private InvalidInput(Status status, String message) {
      super(status, message);
    }
  }

  /** A model or an index cannot be read or written. */
  public static final class Storage extends RelataException {
    private static final long serialVersionUID = 1;

    private Storage(Status status, String message) {
      super(status, message);
    }
  }

  /** The GPU is missing, failed or is full. */
  public static final class DeviceFailure extends RelataException {
    private static final long serialVersionUID = 1;

    private DeviceFailure(Status status, String message) {
      super(status, message);
    }
  }

  /** No stored example has that id. */
  public static final class NotFound extends RelataException {
    private static final long serialVersionUID = 1;

    private NotFound(Status status, String message) {
      super(status, message);
    }
  }

  /** Another writer holds the index file, or a model's queue is full. Try again later. */
  public static final class Busy extends RelataException {
    private static final long serialVersionUID = 1;

    private Busy(Status status, String message) {
      super(status, message);
    }
  }

  /** The call's {@link Cancellation} was cancelled. */
  public static final class Cancelled extends RelataException {
    private static final long serialVersionUID = 1;

    private Cancelled(Status status, String message) {
      super(status, message);
    }
  }
}
