package relata;

import java.util.Objects;

/**
 * A place in a document where an entity is named.
 *
 * @param entity its span, of at most 1024 bytes as UTF-8, and its type
 * @param id what identifies the entity across mentions; if empty, the mention's text
 */
public record Mention(Entity entity, String id) {
  /** Refuses null. */
  public Mention {
    Objects.requireNonNull(entity, "entity");
    Objects.requireNonNull(id, "id");
  }

  /** A mention that is identified by its text. */
  public Mention(Entity entity) {
    this(entity, "");
  }

  /**
   * The id of an entity that was given none: its mention's {@code text}, in NFC and with single
   * spaces.
   */
  public static String defaultId(String text) {
    return new Reply(Native.defaultId(new Request().putArgument(text).bytes())).takeText();
  }
}
