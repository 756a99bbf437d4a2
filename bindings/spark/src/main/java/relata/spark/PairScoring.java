package relata.spark;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.sql.Row;
import relata.Engine;
import relata.SalvagedBag;

/** Gives a row for each pair that {@link Grouping} gathered, and for each bad sentence. */
record PairScoring(ShippedEngine engine, int maxBagSize)
    implements MapPartitionsFunction<Row, Row> {
  @Override
  public Iterator<Row> call(Iterator<Row> rows) {
    ShippedEngine.ForTask own = engine.forTask();
    return new Batches<>(new Bags(rows, maxBagSize), Bag::weight, bags -> score(own.get(), bags));
  }

  private static List<Row> score(Engine engine, List<Bag> bags) {
    List<Row> rows = new ArrayList<>();
    List<Bag> asText = new ArrayList<>();
    for (Bag bag : bags) {
      if (bag.first().error() != null) {
        rows.add(BagRows.ofBadRow(bag.first()));
      } else if (bag.isEncoded()) {
        rows.add(BagRows.of(bag, engine.fuse(List.of(bag.vectors())).get(0)));
      } else {
        asText.add(bag);
      }
    }
    Iterator<SalvagedBag> answers =
        engine.scoreBagsSkippingBad(asText.stream().map(Bag::instances).toList()).iterator();
    asText.forEach(bag -> addRows(bag, answers.next(), rows));
    return rows;
  }

  private static void addRows(Bag bag, SalvagedBag answer, List<Row> rows) {
    for (var skipped : answer.skipped().entrySet()) {
      Sentence sentence = bag.sentences().get(skipped.getKey());
      rows.add(BagRows.ofBadRow(sentence.withError(skipped.getValue().getMessage())));
    }
    Bag scored = bag.without(answer.skipped().keySet());
    if (!scored.sentences().isEmpty()) {
      rows.add(BagRows.of(scored, answer.prediction()));
    }
  }
}
