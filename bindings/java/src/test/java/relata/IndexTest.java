package relata;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static relata.Fixtures.FOUNDED;
import static relata.Fixtures.LEFT;
import static relata.Fixtures.errorOf;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IndexTest {
  @Test
  void learnsExplainsAndForgets() {
    String id = "𠮷\0one";
    try (Index index = Index.inMemory(IndexOptions.DEFAULTS.withNegative("nothing"))) {
      assertEquals(Optional.empty(), index.classify(FOUNDED).relation());
      var added =
          index.add(
              List.of(
                  new Example(FOUNDED, "founder").withId(id).asCorrection(),
                  new Example(LEFT, "\ud800")));
      assertEquals(id, added.get(0).orElseThrow());
      assertTrue(errorOf(added.get(1)).getMessage().contains("lone surrogate"));
      assertEquals(
          List.of(new Evidence.Neighbour(id, "founder", 1, 0, 1, true)),
          index.classify(FOUNDED).evidence().neighbours());
      assertEquals(new IndexInfo(1, 1, 1, true), index.indexInfo());

      index.relabel(Map.of(id, "nothing")).get(0).orElseThrow();
      assertTrue(index.classify(FOUNDED).negative());
      index.delete(List.of(id)).get(0).orElseThrow();
      assertThrows(RelataException.NotFound.class, index.delete(List.of(id)).get(0)::orElseThrow);
    }
  }

  @Test
  void aFileHasOneWriterAndAnyReaders(@TempDir Path folder) {
    Path path = folder.resolve("index");
    try (Index writer = Index.openWritable(path);
        Index reader = Index.open(path)) {
      assertThrows(RelataException.Busy.class, () -> Index.openWritable(path));
      assertThrows(RelataException.Storage.class, () -> reader.delete(List.of("one")));
      writer.add(List.of(new Example(FOUNDED, "founder")));
      assertTrue(reader.refresh());
      assertFalse(reader.refresh());
      assertEquals(Optional.of("founder"), reader.classify(FOUNDED).relation());
    }
    Index.openWritable(path).close();
  }

  @Test
  void anOptionWithALoneSurrogateSaysSo() {
    var options = IndexOptions.DEFAULTS.withNegative("no\ud800");
    var error = assertThrows(RelataException.InvalidInput.class, () -> Index.inMemory(options));
    assertEquals("a string has a lone surrogate at index 2", error.getMessage());
  }

  @Test
  void refusesWhatOnlyAModelCanDo() {
    try (Index index = Index.inMemory()) {
      var vectors = List.of(new SentenceVector(new float[12]));
      assertEquals(
          Status.UNSUPPORTED,
          assertThrows(RelataException.class, () -> index.cosines(vectors)).status());
    }
    assertEquals(
        Status.UNSUPPORTED,
        assertThrows(RelataException.class, () -> Index.open(Fixtures.MODEL)).status());
  }

  @Test
  void aNeighbourHasItsTextOnRequestInUtf16() {
    Instance taught = Fixtures.instance("😀 Zoë founded Acme", "Zoë", "Acme");
    try (Index index = Index.inMemory();
        Index showing = index.withNeighbourTexts()) {
      showing.add(List.of(new Example(taught, "founder")));
      Evidence.Neighbour near = showing.classify(taught).evidence().neighbours().get(0);
      assertEquals(taught, near.instance().orElseThrow());
    }
  }
}
