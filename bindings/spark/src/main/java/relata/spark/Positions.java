package relata.spark;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import relata.OffsetUnit;
import relata.Span;

/** The spans that were found in one text, in the code points that Spark SQL counts. */
final class Positions {
  private final Map<Span, Span> inCodePoints = new HashMap<>();

  /** They are converted together, because each conversion reads the whole text. */
  Positions(String text, List<Span> spans) {
    if (!spans.isEmpty()) {
      var converted = OffsetUnit.UTF16.convert(text, spans, OffsetUnit.CODE_POINTS).iterator();
      spans.forEach(span -> inCodePoints.put(span, converted.next()));
    }
  }

  int[] of(Span span) {
    Span pos = inCodePoints.get(span);
    return new int[] {pos.start(), pos.end()};
  }
}
