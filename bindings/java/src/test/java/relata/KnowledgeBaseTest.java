package relata;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Facts that are marked as known or new. */
class KnowledgeBaseTest {
  private static List<Boolean> marks(Index index, ExtractOptions options) {
    var story = new Document("Lee founded Nova. Zoe founded Orbis.");
    return index.extract(List.of(story), options).facts().stream().map(Fact::known).toList();
  }

  @Test
  void aFileOrAListSaysWhichFactsAreKnown(@TempDir Path temp) throws IOException {
    Path file = Files.writeString(temp.resolve("facts.csv"), "Zoe,founder,Orbis\nLee,left,Nova\n");
    var triples = List.of(new KnowledgeBase.Triple("Lee", "founder", "Nova"));
    KnowledgeBase ofFile = KnowledgeBase.open(file);
    try (Index index = Fixtures.taughtIndex();
        Finder finder = ofFile.finder();
        KnowledgeBase inMemory = KnowledgeBase.of(triples, finder)) {
      ExtractOptions options = ExtractOptions.DEFAULTS.withKnown(ofFile).withFinder(finder);
      assertEquals(List.of(false, true), marks(index, options));
      assertEquals(List.of(true, false), marks(index, options.withKnown(inMemory)));
      ofFile.close();
      assertThrows(IllegalStateException.class, () -> marks(index, options));
    }
  }
}
