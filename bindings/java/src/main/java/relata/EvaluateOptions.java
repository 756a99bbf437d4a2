package relata;

import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;

/**
 * The options of {@code relata eval}. Start from {@link #ROWS}, {@link #BAGS} or {@link #FACTS}.
 *
 * @param bags whether to score all rows about one entity pair together
 * @param facts whether to judge extraction from whole annotated texts: its mentions and its facts
 * @param finder with {@code facts}, it finds the entities of the raw text
 * @param page where to write an HTML page of the results
 */
public record EvaluateOptions(
    boolean bags, boolean facts, Optional<Finder> finder, Optional<Path> page) {
  /** Judges each row alone. */
  public static final EvaluateOptions ROWS = of(false, false);

  /** Judges all rows about one entity pair together. */
  public static final EvaluateOptions BAGS = of(true, false);

  /** Judges extraction. */
  public static final EvaluateOptions FACTS = of(false, true);

  /** Refuses null. */
  public EvaluateOptions {
    Objects.requireNonNull(finder, "finder");
    Objects.requireNonNull(page, "page");
  }

  private static EvaluateOptions of(boolean bags, boolean facts) {
    return new EvaluateOptions(bags, facts, Optional.empty(), Optional.empty());
  }

  /** A copy with another {@link #finder}. */
  public EvaluateOptions withFinder(Finder finder) {
    return new EvaluateOptions(bags, facts, Optional.of(finder), page);
  }

  /** A copy with another {@link #page}. */
  public EvaluateOptions withPage(Path page) {
    return new EvaluateOptions(bags, facts, finder, Optional.of(page));
  }
}
