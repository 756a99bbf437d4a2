package relata;

import java.util.List;
import java.util.Objects;

/**
 * A text to extract facts from.
 *
 * @param text of any length
 * @param mentions its entities, if they are known; a {@link Finder} reads only the documents that
 *     have none
 * @param searched whether its entities were looked for already, so that empty {@code mentions} mean
 *     that it has none, and it needs no finder
 */
public record Document(String text, List<Mention> mentions, boolean searched) {
  /** Refuses null, and copies the list. */
  public Document {
    Objects.requireNonNull(text, "text");
    mentions = List.copyOf(mentions);
  }

  /** A document with these entities. An empty list says that it has none. */
  public Document(String text, List<Mention> mentions) {
    this(text, mentions, true);
  }

  /** A document whose entities a {@link Finder} is to find. */
  public Document(String text) {
    this(text, List.of(), false);
  }
}
