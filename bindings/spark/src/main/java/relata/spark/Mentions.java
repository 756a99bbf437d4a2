package relata.spark;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import relata.Entity;
import relata.Mention;
import relata.Span;

/** Converts one text's offsets. Spark SQL counts code points, and the Java binding UTF-16 units. */
final class CodePoints {
  private final String text;

  /** Where each character that takes two units starts, in units and in code points. */
  private final int[] wideUnits;

  private final int[] widePoints;

  CodePoints(String text) {
    this.text = text;
    boolean narrow = text.codePointCount(0, text.length()) == text.length();
    wideUnits =
        IntStream.range(0, narrow ? 0 : text.length())
            .filter(unit -> Character.isSupplementaryCodePoint(text.codePointAt(unit)))
            .toArray();
    widePoints = new int[wideUnits.length];
    Arrays.setAll(widePoints, wide -> wideUnits[wide] - wide);
  }

  static CodePoints ofCell(String text) throws BadRowException {
    if (text == null) {
      throw new BadRowException("the text is null");
    }
    return new CodePoints(text);
  }

  String text() {
    return text;
  }

  /** Reads an entity as {@link Columns} gives it. Its id is empty if it has none. */
  Mention mention(Row entity, String role) throws BadRowException {
    List<Long> pos = entity.isNullAt(0) ? List.of() : entity.getList(0);
    if (pos.size() != 2 || pos.get(0) == null || pos.get(1) == null) {
      throw new BadRowException(role + ": pos must be a start and an end");
    }
    long start = pos.get(0);
    long end = pos.get(1);
    int length = text.length() - wideUnits.length;
    if (start < 0 || start >= end || end > length) {
      throw new BadRowException(
          "%s: pos %s is empty, reversed or outside the text (%d code points)"
              .formatted(role, pos, length));
    }
    String kind = Objects.requireNonNullElse(entity.getString(2), "");
    return new Mention(
        new Entity(toUnits((int) start), toUnits((int) end), kind),
        Objects.requireNonNullElse(entity.getString(1), "").strip());
  }

  int[] pos(Span span) {
    return new int[] {toPoints(span.start()), toPoints(span.end())};
  }

  private int toUnits(int point) {
    return point + countBelow(widePoints, point);
  }

  private int toPoints(int unit) {
    return unit - countBelow(wideUnits, unit);
  }

  private static int countBelow(int[] sorted, int limit) {
    int found = Arrays.binarySearch(sorted, limit);
    return found >= 0 ? found : -found - 1;
  }
}
