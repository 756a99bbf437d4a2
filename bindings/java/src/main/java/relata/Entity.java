package relata;

import java.util.Objects;

/**
 * One mention in a text.
 *
 * @param start its first UTF-16 unit
 * @param end the unit after its last
 * @param kind its type, such as "PER"; empty if unknown
 */
public record Entity(int start, int end, String kind) {
  /** Refuses null. The span is checked against its text when it is used. */
  public Entity {
    Objects.requireNonNull(kind, "kind");
  }

  /** A mention of unknown type. */
  public Entity(int start, int end) {
    this(start, end, "");
  }
}
