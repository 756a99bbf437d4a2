package relata.spark;

import java.util.Locale;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DataType;
import relata.Fact;
import relata.Span;

/** Facts as cells, with the fields that `relata extract` prints. */
final class FactRows {
  static final DataType FACTS =
      DataType.fromDDL(
          """
          array<struct<
            h: struct<id: string, name: string, type: string>,
            relation: string,
            t: struct<id: string, name: string, type: string>,
            score: float,
            engine: string,
            evidence: array<struct<
              text: string, pos: array<int>, h: array<int>, t: array<int>, score: float,
              truncated: boolean, reduced: boolean, limited: boolean>>,
            description: string>>
          """);

  private FactRows() {}

  /** Those whose {@link Positions} a fact's row needs. */
  static Stream<Span> spans(Fact fact) {
    return fact.supports().stream()
        .flatMap(support -> Stream.of(support.sentence(), support.head(), support.tail()));
  }

  static Row of(Fact fact, String text, Positions positions) {
    Fact.Support strongest = fact.supports().get(0);
    return RowFactory.create(
        entity(fact.head(), strongest.head(), fact.headKind(), text),
        fact.relation(),
        entity(fact.tail(), strongest.tail(), fact.tailKind(), text),
        fact.score(),
        fact.engine().name().toLowerCase(Locale.ROOT),
        fact.supports().stream().map(support -> evidence(support, text, positions)).toArray(),
        fact.description().isEmpty() ? null : fact.description());
  }

  private static Row entity(String id, Span mention, String kind, String text) {
    return RowFactory.create(id, mention.in(text), kind.isEmpty() ? null : kind);
  }

  private static Row evidence(Fact.Support support, String text, Positions positions) {
    return RowFactory.create(
        support.sentence().in(text),
        positions.of(support.sentence()),
        positions.of(support.head()),
        positions.of(support.tail()),
        support.score(),
        support.truncated(),
        support.reduced(),
        support.limited());
  }
}
