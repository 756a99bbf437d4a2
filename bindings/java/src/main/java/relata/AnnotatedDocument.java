package relata;

import java.util.List;
import java.util.Objects;

/**
 * A text with all its entities and all its relations: a pair that is not listed is unrelated.
 *
 * @param text of any length
 * @param mentions those with the same id are one entity
 * @param relations those that hold
 * @param isSentence whether the text is one sentence, which is never split
 */
public record AnnotatedDocument(
    String text, List<Mention> mentions, List<Relation> relations, boolean isSentence) {
  /** Refuses null, and copies the lists. */
  public AnnotatedDocument {
    Objects.requireNonNull(text, "text");
    mentions = List.copyOf(mentions);
    relations = List.copyOf(relations);
  }

  /** A text of any number of sentences. */
  public AnnotatedDocument(String text, List<Mention> mentions, List<Relation> relations) {
    this(text, mentions, relations, false);
  }

  /**
   * A relation between two mentions.
   *
   * @param head the subject's position among the document's mentions
   * @param tail the object's position
   * @param label the relation's name
   */
  public record Relation(int head, int tail, String label) {
    /** Refuses null. */
    public Relation {
      Objects.requireNonNull(label, "label");
    }
  }
}
