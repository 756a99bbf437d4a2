package relata;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static relata.Fixtures.FOUNDED;
import static relata.Fixtures.LEFT;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** What goes wrong in Java's own ways. The shared cases compare the answers with C's. */
class TextRulesTest {
  private static void assertRefused(String message, Executable call) {
    String actual = assertThrows(RelataException.InvalidInput.class, call).getMessage();
    assertTrue(actual.contains(message), actual);
  }

  private static Executable converting(String text, int start, int end) {
    return () -> OffsetUnit.UTF16.convert(text, List.of(new Span(start, end)), OffsetUnit.BYTES);
  }

  @Test
  void badArgumentsAreNamed() {
    assertRefused("1..3 starts or ends inside", converting("😀 Ana", 1, 3));
    assertRefused("-1..2 has a negative offset", converting("😀 Ana", -1, 2));
    assertRefused("lone surrogate", converting("Ana \ud800", 0, 3));
    assertRefused("lone surrogate", () -> Mention.defaultId("\ud800"));
    assertRefused("RELATION=HEAD,TAIL", () -> TypeRule.parse("founded"));
    var ana = new NameRow("Ana", "", "", List.of());
    var bad = new NameRow("Lee", "", "", List.of("Li", "\ud800"));
    assertRefused("row 1: a string has a lone", () -> Finder.ofNameRows(List.of(ana, bad)));
  }

  @Test
  void aSkippedSentenceIsExplainedInUtf16() {
    Instance past = Fixtures.withTail("Zoë left", 4, 9);
    Instance broken = Fixtures.withTail("Ana left \ud800", 4, 8);
    try (Engine engine = Engine.open(Fixtures.MODEL)) {
      List<SalvagedBag> bags =
          engine.scoreBagsSkippingBad(
              List.of(List.of(), List.of(past), List.of(FOUNDED, broken, LEFT)));
      assertEquals("the bag is empty", Fixtures.errorOf(bags.get(0).prediction()).getMessage());
      assertEquals(
          "tail: span 4..9 is past the end of the text (8 UTF-16 units)",
          Fixtures.errorOf(bags.get(1).prediction()).getMessage());
      assertEquals(List.of(1), List.copyOf(bags.get(2).skipped().keySet()));
      assertTrue(bags.get(2).skipped().get(1).getMessage().contains("lone surrogate"));
      assertEquals(
          engine.scoreBags(List.of(List.of(FOUNDED, LEFT))).get(0), bags.get(2).prediction());
    }
  }
}
