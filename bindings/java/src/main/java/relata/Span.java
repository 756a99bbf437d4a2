package relata;

/**
 * A stretch of a document.
 *
 * @param start its first UTF-16 unit
 * @param end the unit after its last
 */
public record Span(int start, int end) {
  /** What it covers in its document's {@code text}. */
  public String in(String text) {
    return text.substring(start, end);
  }
}
