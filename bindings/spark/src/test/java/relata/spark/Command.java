package relata.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** The command line's answers and Spark's, in one form in which scores compare bit for bit. */
final class Command {
  private Command() {}

  static Process start(String... arguments) throws IOException {
    var command = new ArrayList<>(List.of(arguments));
    command.add(0, Sessions.ROOT.resolve("target/release/relata").toString());
    return new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD).start();
  }

  /** What `relata extract` gives for these arguments. */
  static List<String> facts(String... arguments) throws Exception {
    List<ObjectNode> facts = run("extract", arguments);
    for (ObjectNode fact : facts) {
      fact.get("evidence").forEach(part -> fact.set("id", ((ObjectNode) part).remove("document")));
    }
    return canonical(facts);
  }

  static List<String> facts(Dataset<Row> extracted) throws IOException {
    return canonical(parse(extracted.selectExpr("id", "inline(facts)").toJSON().collectAsList()));
  }

  /** What `relata predict --bags` gives. */
  static List<String> bags(String engine, String file, String... flags) throws Exception {
    var arguments = Stream.concat(Stream.of(engine, file, "--bags"), Stream.of(flags));
    List<ObjectNode> bags = run("predict", arguments.toArray(String[]::new));
    for (ObjectNode bag : bags) {
      JsonNode evidence = bag.remove("evidence");
      bag.set("head", bag.remove("h").get("id"));
      bag.set("tail", bag.remove("t").get("id"));
      bag.put("sentences", evidence.get("sentences").size());
      bag.set("reduced", evidence.get("reduced"));
      bag.set("truncated", evidence.get("truncated"));
    }
    return canonical(bags);
  }

  static List<String> bags(Dataset<Row> scored) throws IOException {
    Dataset<Row> flat = scored.select("head", "tail", "sentences", "error", "prediction.*");
    return canonical(parse(flat.drop("sampled").toJSON().collectAsList()));
  }

  private static List<ObjectNode> run(String verb, String... arguments) throws Exception {
    Stream<String> onCpu = Stream.of(verb, "--device", "cpu");
    Process process = start(Stream.concat(onCpu, Stream.of(arguments)).toArray(String[]::new));
    List<String> lines = process.inputReader(StandardCharsets.UTF_8).lines().toList();
    assertEquals(0, process.waitFor());
    assertFalse(lines.isEmpty(), "there is nothing to compare");
    return parse(lines);
  }

  private static List<ObjectNode> parse(List<String> lines) throws IOException {
    List<ObjectNode> objects = new ArrayList<>();
    for (String line : lines) {
      objects.add((ObjectNode) Fixtures.JSON.readTree(line));
    }
    return objects;
  }

  private static List<String> canonical(List<ObjectNode> objects) {
    return objects.stream().map(object -> canonical(object).toString()).sorted().toList();
  }

  /** With sorted keys and no nulls. */
  private static Object canonical(JsonNode node) {
    if (node.isObject()) {
      var fields = new TreeMap<String, Object>();
      node.properties().stream()
          .filter(field -> !field.getValue().isNull())
          .forEach(field -> fields.put(field.getKey(), canonical(field.getValue())));
      return fields;
    }
    if (node.isArray()) {
      List<Object> items = new ArrayList<>();
      node.forEach(item -> items.add(canonical(item)));
      return items;
    }
    return node.isFloatingPointNumber() ? node.floatValue() : node.asText();
  }
}
