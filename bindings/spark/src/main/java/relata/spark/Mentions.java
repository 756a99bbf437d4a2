package relata.spark;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.Row;
import relata.Entity;
import relata.Mention;
import relata.OffsetUnit;
import relata.RelataException;
import relata.Span;

/**
 * Reads entities as {@link Columns} gives them. Spark SQL counts code points, and the Java binding
 * UTF-16 units. A mention's id is empty if it has none.
 */
final class Mentions {
  private Mentions() {}

  /** The head or the tail of an instance. */
  static Mention ofRole(String text, Row entity, String role) throws BadRowException {
    requireText(text);
    List<Span> pos = List.of(pos(entity, role));
    try {
      return mention(entity, toUtf16(text, pos).get(0));
    } catch (RelataException.InvalidInput bad) {
      throw new BadRowException(role + ": " + bad.getMessage());
    }
  }

  static List<Mention> ofDocument(String text, List<Row> entities) throws BadRowException {
    requireText(text);
    List<Span> positions = new ArrayList<>();
    for (Row entity : entities) {
      positions.add(pos(entity, "entity " + positions.size()));
    }
    List<Mention> mentions = new ArrayList<>();
    try {
      for (Span span : toUtf16(text, positions)) {
        mentions.add(mention(entities.get(mentions.size()), span));
      }
    } catch (RelataException.InvalidInput bad) {
      throw new BadRowException(bad.getMessage());
    }
    return mentions;
  }

  private static void requireText(String text) throws BadRowException {
    if (text == null) {
      throw new BadRowException("the text is null");
    }
  }

  private static Span pos(Row entity, String role) throws BadRowException {
    List<Long> pos = entity.isNullAt(0) ? List.of() : entity.getList(0);
    if (pos.size() != 2 || !fitsInt(pos.get(0)) || !fitsInt(pos.get(1))) {
      throw new BadRowException(role + ": pos must be a start and an end");
    }
    return new Span(pos.get(0).intValue(), pos.get(1).intValue());
  }

  private static boolean fitsInt(Long offset) {
    return offset != null && offset == offset.intValue();
  }

  private static List<Span> toUtf16(String text, List<Span> positions) {
    return positions.isEmpty()
        ? positions
        : OffsetUnit.CODE_POINTS.convert(text, positions, OffsetUnit.UTF16);
  }

  private static Mention mention(Row entity, Span span) {
    String kind = Objects.requireNonNullElse(entity.getString(2), "");
    String id = Objects.requireNonNullElse(entity.getString(1), "");
    return new Mention(new Entity(span.start(), span.end(), kind), id);
  }
}
