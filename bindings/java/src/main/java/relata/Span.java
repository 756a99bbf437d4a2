package relata;

/**
 * A stretch of a document. It counts UTF-16 units, except in {@link OffsetUnit#convert}.
 *
 * @param start its first unit
 * @param end the unit after its last
 */
public record Span(int start, int end) {
  /** What it covers in its document's {@code text}. */
  public String in(String text) {
    return text.substring(start, end);
  }
}
