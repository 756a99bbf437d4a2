package relata;

import java.util.List;
import java.util.Objects;

/**
 * An instance and the relations that hold in it, for a {@link Corpus}.
 *
 * @param instance the text and its entities
 * @param labels at least one: the negative label, such as "NA", if no relation holds
 * @param headId what identifies the head across rows; if empty, its text. Rows with the same two
 *     ids are one bag
 * @param tailId likewise for the tail
 */
public record LabelledRow(Instance instance, List<String> labels, String headId, String tailId) {
  /** Refuses null, and copies the list. */
  public LabelledRow {
    Objects.requireNonNull(instance, "instance");
    labels = List.copyOf(labels);
    Objects.requireNonNull(headId, "headId");
    Objects.requireNonNull(tailId, "tailId");
  }

  /** A row with one label, whose entities are identified by their text. */
  public LabelledRow(Instance instance, String label) {
    this(instance, List.of(label), "", "");
  }
}
