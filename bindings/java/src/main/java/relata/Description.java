package relata;

import java.util.Objects;

/**
 * A relation in words, for {@link Engine#describing}. A relation may have several.
 *
 * @param relation as facts name it
 * @param text such as "{head} works for {tail}."
 * @param headKind the head's type; empty for any
 * @param tailKind the tail's type; empty for any
 * @param symmetric whether it holds both ways
 */
public record Description(
    String relation, String text, String headKind, String tailKind, boolean symmetric) {
  /** Refuses null. */
  public Description {
    Objects.requireNonNull(relation, "relation");
    Objects.requireNonNull(text, "text");
    Objects.requireNonNull(headKind, "headKind");
    Objects.requireNonNull(tailKind, "tailKind");
  }

  /** One that holds one way, between entities of any types. */
  public Description(String relation, String text) {
    this(relation, text, "", "", false);
  }
}
