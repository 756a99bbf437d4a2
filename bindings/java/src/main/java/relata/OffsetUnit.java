package relata;

import java.util.List;

/** What an offset counts. Everything else in this package counts {@link #UTF16}. */
public enum OffsetUnit {
  /** Bytes of UTF-8, as C and Go count. */
  BYTES,
  /** Unicode code points, as Python, SQL and relata's files count. */
  CODE_POINTS,
  /** Units of UTF-16, as a {@link String} counts. */
  UTF16;

  /**
   * Converts spans of {@code text} from this unit to another. It throws {@link
   * RelataException.InvalidInput} unless each covers one or more whole characters.
   */
  public List<Span> convert(String text, List<Span> spans, OffsetUnit to) {
    Request request =
        new Request()
            .putArgument(text)
            .putInt(ordinal())
            .putInt(to.ordinal())
            .putList(spans, Request::putSpan);
    Reply reply = new Reply(Native.convertSpans(request.bytes()));
    return reply.takeList(() -> new Span(reply.takeInt(), reply.takeInt()));
  }
}
