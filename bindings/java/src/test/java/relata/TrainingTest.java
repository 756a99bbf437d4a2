package relata;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static relata.Fixtures.FOUNDED;
import static relata.Fixtures.ROOT;
import static relata.Fixtures.instance;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Training and evaluation. */
class TrainingTest {
  private static final Corpus FILE =
      Corpus.ofFiles(ROOT.resolve("tests/fixtures/pytorch/bags.jsonl"));

  private final Trainer trainer =
      Trainer.fromEncoder(ROOT.resolve("tests/fixtures/families/distilbert")).epochs(2).batch(8);

  @TempDir Path temp;

  @Test
  void aCancelledRunResumesAndItsModelIsMeasured() {
    Path out = temp.resolve("model");
    var cancellation = new Cancellation();
    trainer
        .seed(7)
        .rate(0.25f / 1024)
        .onProgress(
            news -> {
              if (news.step() == 2) {
                cancellation.cancel();
              }
            });
    assertThrows(RelataException.Cancelled.class, () -> trainer.train(FILE, out, cancellation));

    List<Progress> heard = new ArrayList<>();
    Report run = trainer.onProgress(heard::add).train(FILE, out);
    Progress first = heard.get(0), last = heard.get(heard.size() - 1);
    assertEquals(List.of(Progress.Kind.RESUMED, 2L), List.of(first.kind(), first.step()));
    assertEquals(
        List.of(Progress.Kind.EPOCH, 2, 6L), List.of(last.kind(), last.epoch(), last.steps()));
    assertEquals(7, run.figures().get("seed"));
    assertEquals(0.25 / 1024, run.figures().get("rate"), 1e-9);

    try (Engine engine = Engine.open(out)) {
      Path page = temp.resolve("page.html");
      assertEquals(21, engine.evaluate(FILE).figures().get("items"));
      assertEquals(
          5, engine.evaluate(FILE, EvaluateOptions.BAGS.withPage(page)).figures().get("items"));
      assertTrue(Files.exists(page));
    }
  }

  @Test
  void aListenersExceptionEndsTheRun() {
    var thrown = new IllegalStateException("enough");
    trainer.onProgress(
        news -> {
          throw thrown;
        });
    Path out = temp.resolve("model");
    assertSame(thrown, assertThrows(IllegalStateException.class, () -> trainer.train(FILE, out)));
    assertFalse(Files.exists(out));
  }

  @Test
  void aBadRowIsNamedInUtf16() {
    Corpus rows =
        Corpus.ofRows(
            List.of(
                new LabelledRow(FOUNDED, "founded"),
                new LabelledRow(
                    instance("😀 runs Acme", "😀", "Acme"), List.of("founded"), "Ana", ""),
                new LabelledRow(Fixtures.withTail("Zoë left", 4, 99), "NA"),
                new LabelledRow(instance("Zoe left Acme", "Zoe", "Acme"), "NA")));
    Path out = temp.resolve("model");
    trainer.bags(true).aggregator("tree").leaves(3);
    var error = assertThrows(RelataException.InvalidInput.class, () -> trainer.train(rows, out));
    assertTrue(error.getMessage().contains("row 2: tail: span 4..99"), error.getMessage());

    Report run = trainer.skipBadRows(true).train(rows, out);
    assertEquals(List.of(2.0, 1L), List.of(run.figures().get("examples"), run.badRows()));
    assertTrue(error.getMessage().endsWith(run.messages().get(0)));
    try (Engine engine = Engine.open(out)) {
      assertEquals(3, engine.info().treeLeaves());
    }
  }

  @Test
  void annotatedDocumentsTrainAJointModel() {
    var document =
        new AnnotatedDocument(
            FOUNDED.text(),
            List.of(new Mention(FOUNDED.head()), new Mention(FOUNDED.tail())),
            List.of(new AnnotatedDocument.Relation(0, 1, "owns")));
    Corpus corpus = Corpus.ofDocuments(List.of(document));
    trainer.joint(true).train(corpus, temp.resolve("model"));
    try (Engine engine = Engine.open(temp.resolve("model"))) {
      assertEquals(List.of("NA", "owns"), engine.labels());
      assertTrue(
          engine.evaluate(corpus, EvaluateOptions.FACTS).figures().containsKey("mentions.recall"));
    }
  }
}
