package relata;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static relata.Fixtures.FOUNDED;
import static relata.Fixtures.LEFT;
import static relata.Fixtures.MODEL;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class ExtractionTest {
  @AutoClose private final Index index = Fixtures.taughtIndex();

  private static Extraction.Notice refusal(int document, String message) {
    return new Extraction.Notice(document, Optional.empty(), Status.INVALID_INPUT, message);
  }

  @Test
  void aBadDocumentGetsANoticeAndTheRestAreRead() {
    String text = "😀 It rained. Lee founded Acme";
    var documents =
        List.of(
            new Document("Ana \ud800"),
            new Document(
                "𠮷田", List.of(new Mention(new Entity(0, 3)), new Mention(new Entity(1, 3)))),
            new Document(text));
    try (Finder finder =
        Finder.openRecognizer(Fixtures.ROOT.resolve("tests/bindings/recognizer"))) {
      Extraction found = index.extract(documents, ExtractOptions.DEFAULTS.withFinder(finder));
      assertEquals(
          List.of(
              refusal(0, "a string has a lone surrogate at index 4"),
              refusal(1, "entity 1: span 1..3 starts or ends inside a character")),
          found.notices());
      float score = found.facts().get(0).score();
      var support =
          new Fact.Support(
              2, new Span(14, 30), new Span(14, 17), new Span(26, 30), score, false, false, false);
      assertEquals(
          List.of(
              new Fact(
                  "Lee",
                  "PER",
                  "founder",
                  "Acme",
                  "ORG",
                  score,
                  EngineKind.INDEX,
                  List.of(support))),
          found.facts());
      assertEquals("Lee founded Acme", support.sentence().in(text));
    }
  }

  @Test
  void aCrowdedSentenceGetsANoticeInUtf16Units() {
    List<Mention> mentions = new ArrayList<>();
    for (int i = 0; i < 40; i++) {
      mentions.add(new Mention(new Entity(3 * i, 3 * i + 2), "Q" + i));
    }
    var notice = index.extract(List.of(new Document("𠮷 ".repeat(40), mentions))).notices().get(0);
    assertEquals(Status.LIMIT, notice.status());
    assertEquals(Optional.of(new Span(0, 119)), notice.sentence());
  }

  @Test
  void offsetsAgreeWithTheJdksEncoder() {
    // The period is odd, so a mark falls on every kind of unit.
    String text = "aë東😀".repeat(64);
    var offsets = new Offsets(text);
    for (int points = 0; points <= 4 * 64; points++) {
      int units = text.offsetByCodePoints(0, points);
      int bytes = text.substring(0, units).getBytes(StandardCharsets.UTF_8).length;
      assertEquals(bytes, offsets.toBytes(units));
      assertEquals(units, offsets.toUnits(bytes));
    }
  }

  /** Counting from the start for each offset would take many minutes. */
  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void offsetsInALongTextAreCheap() {
    int characters = 1_000_000;
    var offsets = new Offsets("😀".repeat(characters));
    for (int i = 0; i <= characters; i += 3) {
      assertEquals(2 * i, offsets.toUnits(offsets.toBytes(2 * i)));
    }
  }

  @Test
  void failedCallsSayWhy() {
    var names = List.of(new Name("Ana"), new Name("\ud800"));
    assertEquals(
        "name 1: a string has a lone surrogate at index 0",
        assertThrows(RelataException.InvalidInput.class, () -> Finder.ofNames(names)).getMessage());
    var examples = List.of(new Example(Fixtures.withTail("Zoë", 2, 4), "founder"));
    assertEquals(
        "example 0: tail: span 2..4 is past the end of the text (3 UTF-16 units)",
        assertThrows(RelataException.InvalidInput.class, () -> index.fitThresholds(examples))
            .getMessage());

    var documents = List.of(new Document(FOUNDED.text()));
    for (String relation : List.of("owner", "\ud800")) {
      var options = ExtractOptions.DEFAULTS.withTypeRules(List.of(new TypeRule(relation, "", "")));
      assertEquals(
          Status.INVALID_ARGUMENT,
          assertThrows(RelataException.class, () -> index.extract(documents, options)).status());
    }
    var cancellation = new Cancellation();
    cancellation.cancel();
    assertThrows(
        RelataException.Cancelled.class,
        () -> index.extract(documents, ExtractOptions.DEFAULTS, cancellation));
  }

  @Test
  void aCascadeOutlivesItsPartsAndTakesCorrections() {
    Engine model = Engine.open(MODEL);
    Index cascade = index.cascade(model);
    try (Index strict = cascade.withThreshold(1)) {
      model.close();
      assertThrows(IllegalStateException.class, () -> index.cascade(model));
      cascade.close();
      index.close();

      assertEquals(EngineKind.MODEL, strict.classify(LEFT).engine());
      assertEquals(List.of(), strict.classify(LEFT).accepted());
      strict.add(List.of(new Example(LEFT, "quit").asCorrection()));
      assertEquals(EngineKind.INDEX, strict.classify(LEFT).engine());
      assertEquals(List.of("quit"), strict.classify(LEFT).accepted());
    }
  }

  @Test
  void aPrecisionNeedsFittedThresholds() {
    assertEquals(
        Status.UNSUPPORTED,
        assertThrows(RelataException.class, () -> index.withPrecision(0.9f)).status());
    Instance unseen = Fixtures.instance("Lee founded Nova last year", "Lee", "Nova");
    Instance wrong = Fixtures.instance("Zoe founded Nova last year", "Zoe", "Nova");
    var validation = new ArrayList<>(Collections.nCopies(20, new Example(unseen, "founder")));
    validation.addAll(Collections.nCopies(10, new Example(wrong, "NA")));
    index.fitThresholds(validation);
    try (Index reached = index.withPrecision(0.5f);
        Index unreached = index.withPrecision(0.99f)) {
      assertEquals(List.of("founder"), reached.classify(unseen).accepted());
      assertEquals(List.of(), unreached.classify(unseen).accepted());
    }
  }
}
