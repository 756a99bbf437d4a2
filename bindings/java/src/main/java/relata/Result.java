package relata;

/**
 * How one item of a batch ended.
 *
 * @param <T> the answer's type
 */
public sealed interface Result<T> {
  /** The answer, or else the item's exception is thrown. */
  T orElseThrow();

  /**
   * An item that was answered.
   *
   * @param <T> the answer's type
   * @param value the answer
   */
  record Success<T>(T value) implements Result<T> {
    @Override
    public T orElseThrow() {
      return value;
    }
  }

  /**
   * An item that failed.
   *
   * @param <T> the type that an answer would have had
   * @param error why
   */
  record Failure<T>(RelataException error) implements Result<T> {
    @Override
    public T orElseThrow() {
      throw error;
    }
  }
}
