package relata;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How one prediction came about.
 *
 * @param sentences the bag's sentences, in the caller's order
 * @param merges the Huffman tree, whose last merge makes the root; empty if nothing was fused
 * @param neighbours the stored examples that voted, the most similar first; empty for a model
 * @param reduced whether some sentence was left out: a cascade's index has it corrected to "no
 *     relation", or with {@link OpenOptions#paperScores} the bag was too large for the tree
 * @param truncated whether any sentence was cut
 * @param descriptions by label, the description that gave it its score; empty unless the engine is
 *     a described one
 */
public record Evidence(
    List<Sentence> sentences,
    List<Merge> merges,
    List<Neighbour> neighbours,
    boolean reduced,
    boolean truncated,
    Map<String, String> descriptions) {
  /** Evidence without descriptions. */
  public Evidence(
      List<Sentence> sentences,
      List<Merge> merges,
      List<Neighbour> neighbours,
      boolean reduced,
      boolean truncated) {
    this(sentences, merges, neighbours, reduced, truncated, Map.of());
  }

  /**
   * One sentence's part in a prediction.
   *
   * @param score what it alone scores for the best label
   * @param weight the sum of its cosines with the bag; for an index, its nearest neighbour's
   *     similarity
   * @param depth the merges between it and the root, 0 if it is in no tree, or -1 if it does not
   *     count
   * @param duplicateOf the earlier sentence that has the same tokens, or -1
   * @param truncated whether some of its text was cut; the entities never are
   */
  public record Sentence(
      float score, float weight, int depth, int duplicateOf, boolean truncated) {}

  /**
   * Two nodes becoming one. With n sentences, sentence i is node i, and merge j makes node n + j.
   *
   * @param heavy the node that is taken whole
   * @param light the node that is scaled by alpha
   */
  public record Merge(int heavy, int light) {}

  /**
   * A stored example that resembles a sentence.
   *
   * @param id the example's id; the smallest, if it stands for several
   * @param label its relation
   * @param examples how many stored examples have these features and this label
   * @param sentence the position in the bag of the sentence that it resembles
   * @param similarity from 0 to 1, which means the same features
   * @param correction whether it is a correction that matched exactly, and so decided alone
   * @param instance its text and entities, if the engine is from {@link Engine#withNeighbourTexts}
   */
  public record Neighbour(
      String id,
      String label,
      long examples,
      int sentence,
      float similarity,
      boolean correction,
      Optional<Instance> instance) {
    /** A neighbour without its text. */
    public Neighbour(
        String id,
        String label,
        long examples,
        int sentence,
        float similarity,
        boolean correction) {
      this(id, label, examples, sentence, similarity, correction, Optional.empty());
    }
  }
}
