import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import relata.Engine;
import relata.Entity;
import relata.Instance;
import relata.Prediction;
import relata.RelataException;

/**
 * A stage that turns sentences into facts, over a parallel stream. Each thread sends one sentence
 * at a time, and the engine merges their calls into batches.
 *
 * <pre>
 * echo '[Ana] founded {Acme}.' | java -cp relata.jar PipelineStage.java MODEL_OR_INDEX
 * </pre>
 */
public final class PipelineStage implements Function<Instance, Stream<PipelineStage.Fact>> {
  /** A relation between two mentions. */
  public record Fact(String head, String relation, String tail) {}

  private static final Pattern MARKED = Pattern.compile("\\[[^]]+]|\\{[^}]+}");

  private final Engine engine;

  private PipelineStage(Engine engine) {
    this.engine = engine;
  }

  @Override
  public Stream<Fact> apply(Instance sentence) {
    try {
      Prediction prediction = engine.classify(sentence);
      String head = mention(sentence, sentence.head());
      String tail = mention(sentence, sentence.tail());
      return prediction
          .relation()
          .filter(relation -> !prediction.negative())
          .map(relation -> new Fact(head, relation, tail))
          .stream();
    } catch (RelataException.InvalidInput bad) {
      System.err.println("skipped \"" + sentence.text() + "\": " + bad.getMessage());
      return Stream.empty();
    }
  }

  private static String mention(Instance sentence, Entity entity) {
    return sentence.text().substring(entity.start(), entity.end());
  }

  /** Stands for the stage that finds entities: the head is in brackets, and the tail in braces. */
  private static Instance findEntities(String line) {
    StringBuilder text = new StringBuilder();
    Entity head = new Entity(0, 0);
    Entity tail = head;
    Matcher mark = MARKED.matcher(line);
    while (mark.find()) {
      String name = line.substring(mark.start() + 1, mark.end() - 1);
      mark.appendReplacement(text, Matcher.quoteReplacement(name));
      Entity entity = new Entity(text.length() - name.length(), text.length());
      if (mark.group().startsWith("[")) {
        head = entity;
      } else {
        tail = entity;
      }
    }
    return new Instance(mark.appendTail(text).toString(), head, tail);
  }

  public static void main(String[] arguments) {
    if (arguments.length != 1) {
      System.err.println("usage: PipelineStage MODEL_OR_INDEX < SENTENCES");
      System.exit(2);
    }
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    try (Engine engine = Engine.open(Path.of(arguments[0]))) {
      input.lines().toList().parallelStream()
          .map(PipelineStage::findEntities)
          .flatMap(new PipelineStage(engine))
          .forEachOrdered(System.out::println);
    }
  }
}
