package relata;

import java.util.OptionalDouble;
import java.util.function.Consumer;

/**
 * News from a training run.
 *
 * @param kind what has happened
 * @param step the steps taken so far
 * @param steps those of the whole run; 0 until this call has taken one
 * @param epoch the epoch that has ended, from 1; 0 for other kinds
 * @param count a number that the kind explains
 * @param loss the mean loss of the step or the epoch; NaN for other kinds
 * @param validationAuc an epoch's AUC on the held-out data, as a percentage, if any is held out
 */
public record Progress(
    Kind kind,
    long step,
    long steps,
    int epoch,
    long count,
    double loss,
    OptionalDouble validationAuc) {

  /** What has happened. */
  public enum Kind {
    // In the order of RelataProgressKind, from 1.

    /** A step was taken. The count is the number of its sentences. */
    STEP,
    /** An epoch, which is one pass over the data, has ended. */
    EPOCH,
    /** The run goes on from a checkpoint. */
    RESUMED,
    /** So many rows were skipped, because their entities do not fit the window. */
    SKIPPED,
    /** The encoder stays as it is: the data has too few rows for so many of its relations. */
    ENCODER_FROZEN,
    /** This epoch is judged without so many held-out bags, on which the arithmetic overflowed. */
    OVERFLOWED
  }

  /** What training.c calls. */
  record Listener(Consumer<Progress> consumer) {
    void hear(int kind, long step, long steps, int epoch, long count, double loss, double auc) {
      // A newer library may have more kinds.
      if (kind <= Kind.values().length) {
        var validation = Double.isNaN(auc) ? OptionalDouble.empty() : OptionalDouble.of(auc);
        consumer.accept(
            new Progress(Kind.values()[kind - 1], step, steps, epoch, count, loss, validation));
      }
    }
  }
}
