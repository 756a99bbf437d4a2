package relata.spark;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import relata.Evidence;
import relata.Prediction;
import relata.Result;
import scala.collection.JavaConverters;

/** The rows that {@link BagScorer} gives: {@link #PAIR}, a {@link #PREDICTION} and an error. */
final class BagRows {
  static final StructType PAIR =
      StructType.fromDDL(
          """
          head string, tail string, sentences bigint,
          evidence array<struct<text: string, h: array<bigint>, t: array<bigint>, score: float>>
          """);

  static final DataType PREDICTION =
      DataType.fromDDL(
          """
          struct<
            relation: string, score: float, scores: map<string, float>, accepted: array<string>,
            engine: string, sampled: boolean, reduced: boolean, truncated: boolean>
          """);

  private static final int MAX_EVIDENCE = 10;

  private BagRows() {}

  static Row ofBadRow(Sentence bad) {
    Object[] itself = {evidence(bad, null)};
    return RowFactory.create(bad.head(), bad.tail(), bad.copies(), itself, null, bad.error());
  }

  static Row of(Bag bag, Result<Prediction> result) {
    String head = bag.first().head();
    String tail = bag.first().tail();
    if (result instanceof Result.Failure<Prediction> failure) {
      return RowFactory.create(head, tail, bag.rows(), null, null, failure.error().getMessage());
    }
    Prediction prediction = result.orElseThrow();
    Object[] evidence = strongest(bag, prediction.evidence().sentences());
    return RowFactory.create(head, tail, bag.rows(), evidence, prediction(bag, prediction), null);
  }

  private static Row prediction(Bag bag, Prediction prediction) {
    return RowFactory.create(
        prediction.relation().orElse(null),
        prediction.score(),
        JavaConverters.mapAsScalaMap(prediction.scores()),
        prediction.accepted().toArray(),
        prediction.engine().name().toLowerCase(Locale.ROOT),
        bag.sampled(),
        prediction.evidence().reduced(),
        bag.wasTruncatedInEncoding() || prediction.evidence().truncated());
  }

  /** Of the sentences that counted. */
  private static Object[] strongest(Bag bag, List<Evidence.Sentence> parts) {
    return IntStream.range(0, parts.size())
        .filter(at -> parts.get(at).depth() >= 0)
        .boxed()
        .sorted(Comparator.comparingDouble(at -> -parts.get(at).score()))
        .limit(MAX_EVIDENCE)
        .map(at -> evidence(bag.sentences().get(at), parts.get(at).score()))
        .toArray();
  }

  private static Row evidence(Sentence sentence, Float score) {
    Row cells = sentence.cells();
    return RowFactory.create(
        sentence.text(), cells.getStruct(1).get(0), cells.getStruct(2).get(0), score);
  }
}
