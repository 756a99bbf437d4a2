package relata;

import java.util.Objects;

/**
 * The settings of a new index, where 0 means the default. Start from {@link #DEFAULTS}.
 *
 * @param features what the index compares
 * @param hashes with the paper's features, the size of a MinHash signature, a multiple of {@code
 *     bands}
 * @param bands how much a query reads, or with the paper's features the number of LSH bands
 * @param neighbours how many neighbours vote
 * @param negative the label that means "no relation"; if empty, a usual one such as "NA"
 */
public record IndexOptions(
    Features features, int hashes, int bands, int neighbours, String negative) {
  /** The library's own settings. */
  public static final IndexOptions DEFAULTS = new IndexOptions(Features.RICH, 0, 0, 0, "");

  /** What an index compares. */
  public enum Features {
    // In the order of RelataFeatures.

    /** relata's own features. */
    RICH,
    /** Only the paper's. */
    PAPER
  }

  /** Refuses null and negative numbers. */
  public IndexOptions {
    Objects.requireNonNull(features, "features");
    Objects.requireNonNull(negative, "negative");
    if (hashes < 0 || bands < 0 || neighbours < 0) {
      throw new IllegalArgumentException("an option is negative");
    }
  }

  /** A copy with another {@link #features}. */
  public IndexOptions withFeatures(Features features) {
    return new IndexOptions(features, hashes, bands, neighbours, negative);
  }

  /** A copy with another {@link #hashes}. */
  public IndexOptions withHashes(int hashes) {
    return new IndexOptions(features, hashes, bands, neighbours, negative);
  }

  /** A copy with another {@link #bands}. */
  public IndexOptions withBands(int bands) {
    return new IndexOptions(features, hashes, bands, neighbours, negative);
  }

  /** A copy with another {@link #neighbours}. */
  public IndexOptions withNeighbours(int neighbours) {
    return new IndexOptions(features, hashes, bands, neighbours, negative);
  }

  /** A copy with another {@link #negative}. */
  public IndexOptions withNegative(String negative) {
    return new IndexOptions(features, hashes, bands, neighbours, negative);
  }
}
