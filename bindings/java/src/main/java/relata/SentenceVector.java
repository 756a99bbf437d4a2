package relata;

import java.util.Arrays;
import java.util.Objects;
import java.util.OptionalLong;

/**
 * A model's vector for one instance, which may be stored and fused later.
 *
 * @param values {@link EngineInfo#vectorWidth} floats, which are not copied
 * @param key a hash of the sentence's tokens; with it, fusing scores exactly as the sentences do
 * @param truncated whether the text was cut to fit the model's window
 */
public record SentenceVector(float[] values, OptionalLong key, boolean truncated) {
  /** A vector whose sentence is not known. */
  public SentenceVector(float[] values) {
    this(values, OptionalLong.empty(), false);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof SentenceVector that
        && Arrays.equals(values, that.values)
        && key.equals(that.key)
        && truncated == that.truncated;
  }

  @Override
  public int hashCode() {
    return Objects.hash(Arrays.hashCode(values), key, truncated);
  }
}
