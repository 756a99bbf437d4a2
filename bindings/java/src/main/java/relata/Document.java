package relata;

import java.util.List;
import java.util.Objects;

/**
 * A text to extract facts from.
 *
 * @param text of any length
 * @param mentions its entities, if they are known; then no others are looked for
 */
public record Document(String text, List<Mention> mentions) {
  /** Refuses null, and copies the list. */
  public Document {
    Objects.requireNonNull(text, "text");
    mentions = List.copyOf(mentions);
  }

  /** A document whose entities a {@link Finder} is to find. */
  public Document(String text) {
    this(text, List.of());
  }
}
