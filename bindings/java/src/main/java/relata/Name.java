package relata;

import java.util.Objects;

/**
 * One name of an entity. An alias is another name with the same id.
 *
 * @param name what to look for
 * @param id what identifies the entity; if empty, the name
 * @param kind its type, such as "PER"; empty if unknown
 */
public record Name(String name, String id, String kind) {
  /** Refuses null. */
  public Name {
    Objects.requireNonNull(name, "name");
    Objects.requireNonNull(id, "id");
    Objects.requireNonNull(kind, "kind");
  }

  /** A name of unknown type that is its own id. */
  public Name(String name) {
    this(name, "", "");
  }
}
