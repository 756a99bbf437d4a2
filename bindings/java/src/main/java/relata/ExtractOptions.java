package relata;

import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * How to extract. Start from {@link #DEFAULTS}.
 *
 * @param finder finds the entities of the documents that bring none
 * @param merge whether to gather an entity pair's sentences from all documents, and give each fact
 *     once
 * @param unsplit whether to take each document as one sentence
 * @param typeRules they replace what training saw, for the relations that they name
 * @param known marks each fact as known or new
 */
public record ExtractOptions(
    Optional<Finder> finder,
    boolean merge,
    boolean unsplit,
    List<TypeRule> typeRules,
    Optional<KnowledgeBase> known) {
  /** The documents' own mentions, and facts for each document. */
  public static final ExtractOptions DEFAULTS =
      new ExtractOptions(Optional.empty(), false, false, List.of());

  /** Refuses null, and copies the list. */
  public ExtractOptions {
    Objects.requireNonNull(finder, "finder");
    typeRules = List.copyOf(typeRules);
    Objects.requireNonNull(known, "known");
  }

  /** Options without a knowledge base. */
  public ExtractOptions(
      Optional<Finder> finder, boolean merge, boolean unsplit, List<TypeRule> typeRules) {
    this(finder, merge, unsplit, typeRules, Optional.empty());
  }

  /** A copy with another {@link #finder}. */
  public ExtractOptions withFinder(Finder finder) {
    return new ExtractOptions(Optional.of(finder), merge, unsplit, typeRules, known);
  }

  /** A copy with another {@link #merge}. */
  public ExtractOptions withMerge(boolean merge) {
    return new ExtractOptions(finder, merge, unsplit, typeRules, known);
  }

  /** A copy with another {@link #unsplit}. */
  public ExtractOptions withUnsplit(boolean unsplit) {
    return new ExtractOptions(finder, merge, unsplit, typeRules, known);
  }

  /** A copy with other {@link #typeRules}. */
  public ExtractOptions withTypeRules(List<TypeRule> typeRules) {
    return new ExtractOptions(finder, merge, unsplit, typeRules, known);
  }

  /** A copy with another {@link #known}. */
  public ExtractOptions withKnown(KnowledgeBase known) {
    return new ExtractOptions(finder, merge, unsplit, typeRules, Optional.of(known));
  }
}
