package relata.spark;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.sql.Row;
import relata.Engine;
import relata.Instance;
import relata.Prediction;
import relata.Result;
import relata.SentenceVector;
import relata.spark.Sentence.Reading;

/** Runs the engine on each sentence of the large pairs, wherever it lies. Other rows pass by. */
record SpreadScoring(ShippedEngine engine) implements MapPartitionsFunction<Row, Row> {
  @Override
  public Iterator<Row> call(Iterator<Row> rows) {
    ShippedEngine.ForTask own = engine.forTask();
    return new Batches<>(
        rows, row -> Batches.weight(Sentence.of(row).text()), batch -> read(own, batch));
  }

  private static List<Row> read(ShippedEngine.ForTask engine, List<Row> rows) {
    List<Sentence> done = new ArrayList<>();
    List<Sentence> large = new ArrayList<>();
    for (Row row : rows) {
      Sentence sentence = Sentence.of(row);
      (sentence.pairSize() != null && sentence.error() == null ? large : done).add(sentence);
    }
    if (!large.isEmpty()) {
      done.addAll(read(engine.get(), large));
    }
    return done.stream().map(Sentence::toRow).toList();
  }

  private static List<Sentence> read(Engine engine, List<Sentence> sentences) {
    List<Instance> instances = sentences.stream().map(Sentence::instance).toList();
    return Bag.isFusedBy(engine)
        ? attach(sentences, engine.encode(instances), SpreadScoring::ofVector)
        : attach(sentences, engine.score(instances), SpreadScoring::ofScores);
  }

  private static <T> List<Sentence> attach(
      List<Sentence> sentences, List<Result<T>> results, Function<T, Reading> reading) {
    List<Sentence> read = new ArrayList<>();
    for (int at = 0; at < sentences.size(); at++) {
      read.add(
          results.get(at) instanceof Result.Failure<T> failure
              ? sentences.get(at).withError(failure.error().getMessage())
              : sentences.get(at).withReading(reading.apply(results.get(at).orElseThrow())));
    }
    return read;
  }

  private static Reading ofVector(SentenceVector vector) {
    return new Reading(vector.values(), vector.key().orElseThrow(), vector.truncated());
  }

  private static Reading ofScores(Prediction alone) {
    float[] scores = new float[alone.relation().isPresent() ? alone.scores().size() : 0];
    Iterator<Float> byLabel = alone.scores().values().iterator();
    for (int label = 0; label < scores.length; label++) {
      scores[label] = byLabel.next();
    }
    return new Reading(scores, 0, alone.evidence().truncated());
  }
}
