package relata;

import java.util.List;

/**
 * A relation between two entities.
 *
 * @param head the subject's id
 * @param headKind its type; empty if unknown
 * @param relation never the negative label
 * @param tail the object's id
 * @param tailKind its type; empty if unknown
 * @param score from 0 to 1
 * @param engine which engine gave it
 * @param supports from 1 to 10 sentences, the strongest first
 * @param description the one that fired; empty unless the engine is a described one
 * @param known whether the options' knowledge base has it
 */
public record Fact(
    String head,
    String headKind,
    String relation,
    String tail,
    String tailKind,
    float score,
    EngineKind engine,
    List<Support> supports,
    String description,
    boolean known) {
  /** A fact that is not known. */
  public Fact(
      String head,
      String headKind,
      String relation,
      String tail,
      String tailKind,
      float score,
      EngineKind engine,
      List<Support> supports,
      String description) {
    this(head, headKind, relation, tail, tailKind, score, engine, supports, description, false);
  }

  /** A fact without a description. */
  public Fact(
      String head,
      String headKind,
      String relation,
      String tail,
      String tailKind,
      float score,
      EngineKind engine,
      List<Support> supports) {
    this(head, headKind, relation, tail, tailKind, score, engine, supports, "");
  }

  /**
   * A sentence that states a fact.
   *
   * @param document the document's position in the call
   * @param sentence the sentence
   * @param head the head's mention
   * @param tail the tail's mention
   * @param score what this sentence alone scores for the relation
   * @param limited whether it had so many entities that some of its pairs were not asked
   * @param truncated whether the engine read only the part of it around the entities
   * @param reduced whether other sentences of its bag were left out, as in {@link Evidence}
   */
  public record Support(
      int document,
      Span sentence,
      Span head,
      Span tail,
      float score,
      boolean limited,
      boolean truncated,
      boolean reduced) {}
}
