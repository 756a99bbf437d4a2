package relata;

import java.util.Objects;

/**
 * A text and two entities, which may come in either order, touch or overlap.
 *
 * @param text at most 1 MiB as UTF-8
 * @param head the relation's subject
 * @param tail the relation's object
 */
public record Instance(String text, Entity head, Entity tail) {
  /** Refuses null. */
  public Instance {
    Objects.requireNonNull(text, "text");
    Objects.requireNonNull(head, "head");
    Objects.requireNonNull(tail, "tail");
  }
}
