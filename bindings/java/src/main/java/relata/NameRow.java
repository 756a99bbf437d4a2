package relata;

import java.util.List;
import java.util.Objects;

/**
 * One row of a name list. White space around each string is ignored.
 *
 * @param name the entity's main name
 * @param id what identifies the entity; if empty, the name
 * @param kind its type, such as "PER"; empty if unknown
 * @param aliases its other names; empty ones are ignored
 */
public record NameRow(String name, String id, String kind, List<String> aliases) {
  /** Refuses null, and copies the list. */
  public NameRow {
    Objects.requireNonNull(name, "name");
    Objects.requireNonNull(id, "id");
    Objects.requireNonNull(kind, "kind");
    aliases = List.copyOf(aliases);
  }
}
