package relata.spark;

import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import relata.Instance;
import relata.SentenceVector;

/**
 * The sentences on which one pair is scored, or else one bad row.
 *
 * @param rows the input rows of the whole pair
 * @param sampled whether the pair had more than maxBagSize sentences
 */
record Bag(List<Sentence> sentences, long rows, boolean sampled) {
  static Bag ofBadRow(Sentence sentence) {
    return new Bag(List.of(sentence), sentence.copies(), false);
  }

  Sentence first() {
    return sentences.get(0);
  }

  Bag without(Set<Integer> positions) {
    IntStream kept = IntStream.range(0, sentences.size()).filter(at -> !positions.contains(at));
    return new Bag(kept.mapToObj(sentences::get).toList(), rows, sampled);
  }

  long weight() {
    return sentences.stream().mapToLong(sentence -> Batches.weight(sentence.text())).sum();
  }

  List<Instance> instances() {
    return sentences.stream().map(Sentence::instance).toList();
  }

  /** Whether {@link LargePairEncoding} has given its sentences their vectors. */
  boolean isEncoded() {
    return first().vector() != null;
  }

  List<SentenceVector> vectors() {
    return sentences.stream().map(Sentence::vector).toList();
  }

  /** A prediction that is made from vectors cannot tell. */
  boolean wasTruncatedInEncoding() {
    return isEncoded() && vectors().stream().anyMatch(SentenceVector::truncated);
  }
}
