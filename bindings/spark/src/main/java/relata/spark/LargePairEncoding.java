package relata.spark;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.sql.Row;
import relata.Engine;
import relata.Result;
import relata.SentenceVector;

/**
 * Runs a model's encoder on each sentence of the large pairs, in whichever partition it lies. Other
 * rows pass by. So do all rows of an engine that has no sentence vectors: an index, a joint model
 * or a described one.
 */
record LargePairEncoding(ShippedEngine engine) implements MapPartitionsFunction<Row, Row> {
  @Override
  public Iterator<Row> call(Iterator<Row> rows) {
    ShippedEngine.ForTask own = engine.forTask();
    return new Batches<>(
        rows, row -> Batches.weight(Sentence.of(row).text()), batch -> encodeLarge(own, batch));
  }

  private static List<Row> encodeLarge(ShippedEngine.ForTask engine, List<Row> rows) {
    List<Sentence> done = new ArrayList<>();
    List<Sentence> large = new ArrayList<>();
    for (Row row : rows) {
      Sentence sentence = Sentence.of(row);
      (sentence.pairSize() != null && sentence.error() == null ? large : done).add(sentence);
    }
    boolean encodes = !large.isEmpty() && engine.get().info().vectorWidth() > 0;
    done.addAll(encodes ? encode(engine.get(), large) : large);
    return done.stream().map(Sentence::toRow).toList();
  }

  private static List<Sentence> encode(Engine engine, List<Sentence> sentences) {
    List<Sentence> encoded = new ArrayList<>();
    for (var result : engine.encode(sentences.stream().map(Sentence::instance).toList())) {
      Sentence sentence = sentences.get(encoded.size());
      encoded.add(
          result instanceof Result.Failure<SentenceVector> failure
              ? sentence.withError(failure.error().getMessage())
              : sentence.withVector(result.orElseThrow()));
    }
    return encoded;
  }
}
