package relata;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static relata.Fixtures.FOUNDED;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class DescribedTest {
  private static final Description FOUNDING = new Description("founded", "{head} founded {tail}.");

  @AutoClose
  private final Engine folder =
      Engine.open(Fixtures.ROOT.resolve("tests/fixtures/model-v2-described"));

  @Test
  void descriptionsGivenAtRunTimeScoreAsTheFoldersDo() {
    Float expected = folder.classify(FOUNDED).scores().get("founded");
    try (Engine own = folder.describing(List.of(FOUNDING))) {
      folder.close();
      assertEquals(List.of("NA", "founded"), own.labels());
      Prediction prediction = own.classify(FOUNDED);
      assertEquals(expected, prediction.scores().get("founded"));
      assertEquals(Map.of("founded", FOUNDING.text()), prediction.evidence().descriptions());
    }
  }

  @Test
  void aFactNamesTheDescriptionThatFired() {
    var owning = new Description("owns", "{head} owns {tail}.", "ORG", "PER", true);
    var mentions =
        List.of(new Mention(new Entity(0, 3, "PER")), new Mention(new Entity(12, 16, "ORG")));
    // The weights are random, so any score must do.
    try (Engine own = folder.describing(List.of(owning));
        Engine lenient = own.withThreshold(1e-9f)) {
      Fact fact = lenient.extract(List.of(new Document(FOUNDED.text(), mentions))).facts().get(0);
      assertEquals("owns", fact.relation());
      assertEquals(owning.text(), fact.description());
    }
  }

  @Test
  void aBadDescriptionAndAnotherKindOfEngineAreRefused() {
    for (String bad : List.of("{head} owns.", "{head} \ud800 {tail}")) {
      var descriptions = List.of(FOUNDING, new Description("owns", bad));
      String message =
          assertThrows(RelataException.InvalidInput.class, () -> folder.describing(descriptions))
              .getMessage();
      assertTrue(message.contains("description 1"), message);
    }
    try (Index index = Index.inMemory()) {
      assertEquals(
          Status.UNSUPPORTED,
          assertThrows(RelataException.class, () -> index.describing(List.of(FOUNDING))).status());
    }
  }
}
