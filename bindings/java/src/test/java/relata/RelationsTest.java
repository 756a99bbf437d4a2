package relata;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class RelationsTest {
  private static final Path JOINT = Fixtures.ROOT.resolve("tests/fixtures/model-v2");

  @Test
  void onlyTheNamedRelationsAreAccepted() {
    var asked = new Instance("Ana Lee founded Acme.", new Entity(0, 7), new Entity(16, 20));
    try (Engine all = Engine.open(JOINT);
        Engine founding = all.withRelations(List.of("funds", "founded"));
        Engine joining = all.withRelations(List.of("joined"))) {
      assertEquals(List.of("founded"), founding.classify(asked).accepted());
      assertEquals(List.of(), joining.classify(asked).accepted());
      var refusal =
          assertThrows(RuntimeException.class, () -> all.withRelations(List.of("founder")));
      assertTrue(refusal.getMessage().contains("did you mean founded"));
    }
  }

  @Test
  void int8AndF32ExcludeEachOther() {
    OpenOptions both = OpenOptions.DEFAULTS.withF32(true).withInt8(true);
    var refusal = assertThrows(RuntimeException.class, () -> Engine.open(JOINT, both));
    assertTrue(refusal.getMessage().contains("not for both"));
  }
}
