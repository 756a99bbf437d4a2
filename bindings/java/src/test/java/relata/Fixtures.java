package relata;

import static org.junit.jupiter.api.Assertions.assertInstanceOf;

import java.nio.file.Path;
import java.util.List;

/** What the tests share. */
final class Fixtures {
  static final Path ROOT = Path.of(System.getProperty("repository.root"));
  static final Path MODEL = ROOT.resolve("tests/fixtures/pytorch/entities");
  static final Instance FOUNDED = instance("Ana founded Acme", "Ana", "Acme");
  static final Instance WORKS = instance("Ana works at Acme", "Ana", "Acme");
  static final Instance LEFT = instance("Ana left Acme", "Ana", "Acme");

  private Fixtures() {}

  static Instance instance(String text, String head, String tail) {
    return new Instance(text, find(text, head), find(text, tail));
  }

  /** It knows that Ana founded Acme, and that Acme did not found Ana. */
  static Index taughtIndex() {
    Index index = Index.inMemory();
    Instance reversed = instance(FOUNDED.text(), "Acme", "Ana");
    index.add(List.of(new Example(FOUNDED, "founder"), new Example(reversed, "NA")));
    return index;
  }

  static Instance withTail(String text, int start, int end) {
    return new Instance(text, new Entity(0, 3), new Entity(start, end));
  }

  static RelataException errorOf(Result<?> result) {
    return assertInstanceOf(Result.Failure.class, result).error();
  }

  private static Entity find(String text, String name) {
    return new Entity(text.indexOf(name), text.indexOf(name) + name.length());
  }
}
