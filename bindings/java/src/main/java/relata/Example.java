package relata;

import java.util.Objects;

/**
 * An instance and one relation that holds in it.
 *
 * @param instance the text and its entities
 * @param label the relation
 * @param id what to relabel or delete it by; if empty, a hash of the other fields
 * @param correction whether it alone decides every query with the same features
 */
public record Example(Instance instance, String label, String id, boolean correction) {
  /** Refuses null. */
  public Example {
    Objects.requireNonNull(instance, "instance");
    Objects.requireNonNull(label, "label");
    Objects.requireNonNull(id, "id");
  }

  /** An ordinary example, whose id is a hash. */
  public Example(Instance instance, String label) {
    this(instance, label, "", false);
  }

  /** A copy with this id. */
  public Example withId(String id) {
    return new Example(instance, label, id, correction);
  }

  /** A copy that is a correction. */
  public Example asCorrection() {
    return new Example(instance, label, id, true);
  }
}
