package relata.spark;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import relata.Document;
import relata.Engine;
import relata.ExtractOptions;
import relata.Extraction;
import relata.Fact;
import relata.Span;
import relata.TypeRule;

/**
 * Replaces each row's last two cells, its text and its entities, with its facts and its error.
 *
 * @param finder null if the documents bring all of their entities
 */
record DocumentFacts(
    ShippedEngine engine, ShippedFinder finder, boolean unsplit, List<String> typeRules)
    implements MapPartitionsFunction<Row, Row> {
  @Override
  public Iterator<Row> call(Iterator<Row> rows) {
    if (!rows.hasNext()) {
      return rows;
    }
    TaskContext task = TaskContext.get();
    TaskCores.claim(task);
    ExtractOptions bare =
        ExtractOptions.DEFAULTS
            .withUnsplit(unsplit)
            .withTypeRules(typeRules.stream().map(TypeRule::parse).toList());
    ExtractOptions options = finder == null ? bare : bare.withFinder(finder.borrow(task));
    ShippedEngine.ForTask own = engine.forTask();
    return new Batches<>(
        rows, row -> Batches.weight(text(row)), batch -> extract(own.get(), options, batch));
  }

  private static String text(Row row) {
    return row.getString(row.size() - 2);
  }

  private static List<Row> extract(Engine engine, ExtractOptions options, List<Row> rows) {
    List<Answer> answers = rows.stream().map(Answer::new).toList();
    List<Answer> asked = answers.stream().filter(answer -> answer.document != null).toList();
    Extraction found =
        engine.extract(asked.stream().map(answer -> answer.document).toList(), options);
    for (Fact fact : found.facts()) {
      asked.get(fact.supports().get(0).document()).facts.add(fact);
    }
    for (Extraction.Notice notice : found.notices()) {
      asked.get(notice.document()).notices.add(notice);
    }
    return answers.stream().map(Answer::toRow).toList();
  }

  /** What is known about one row. */
  private static final class Answer {
    private final Row row;
    private final List<Fact> facts = new ArrayList<>();
    private final List<Extraction.Notice> notices = new ArrayList<>();
    private final List<String> errors = new ArrayList<>();

    /** Null if the row's cells make no document. */
    private Document document;

    Answer(Row row) {
      this.row = row;
      int last = row.size() - 1;
      boolean searched = !row.isNullAt(last);
      List<Row> entities = searched ? row.getList(last) : List.of();
      try {
        document = new Document(text(row), Mentions.ofDocument(text(row), entities), searched);
      } catch (BadRowException bad) {
        errors.add(bad.getMessage());
      }
    }

    Row toRow() {
      Stream<Span> ofNotices = notices.stream().flatMap(notice -> notice.sentence().stream());
      Stream<Span> ofFacts = facts.stream().flatMap(FactRows::spans);
      String text = text(row);
      var positions = new Positions(text, Stream.concat(ofNotices, ofFacts).toList());
      notices.forEach(notice -> errors.add(describe(notice, positions)));
      boolean refused =
          document == null || notices.stream().anyMatch(notice -> notice.sentence().isEmpty());

      Object[] cells = new Object[row.size()];
      Arrays.setAll(cells, row::get);
      cells[cells.length - 2] =
          refused ? null : facts.stream().map(fact -> FactRows.of(fact, text, positions)).toArray();
      cells[cells.length - 1] = errors.isEmpty() ? null : String.join("\n", errors);
      return RowFactory.create(cells);
    }

    private static String describe(Extraction.Notice notice, Positions positions) {
      return notice
              .sentence()
              .map(span -> "the sentence at " + Arrays.toString(positions.of(span)) + ": ")
              .orElse("")
          + notice.message();
    }
  }
}
