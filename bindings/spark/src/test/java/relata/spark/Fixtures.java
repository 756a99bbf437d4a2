package relata.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static relata.spark.Sessions.ROOT;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Tiny engines and corpora. */
final class Fixtures {
  static final ObjectMapper JSON = new ObjectMapper();
  static final String MODEL = ROOT.resolve("tests/fixtures/pytorch/entities").toString();
  static final String JOINT = ROOT.resolve("tests/fixtures/model-v2").toString();
  static final String DESCRIBED = ROOT.resolve("tests/fixtures/model-v2-described").toString();
  static final String RECOGNIZER = ROOT.resolve("tests/bindings/recognizer").toString();
  static final String NAMES = ROOT.resolve("examples/sample/names.csv").toString();
  static final String TRAIN = ROOT.resolve("examples/sample/train.jsonl").toString();

  private static final String ENTITY = "struct<pos: array<int>, id: string, type: string>";

  /** The model knows the first twelve, and the index the last five. */
  private static final List<String> WORDS =
      List.of(
          "at bank heard last left never of runs said still works founded was by born in 😀"
              .split(" "));

  private Fixtures() {}

  static String index(Path folder) throws Exception {
    String index = folder.resolve("sample.index").toString();
    assertEquals(0, Command.start("index", TRAIN, "--out", index).waitFor());
    return index;
  }

  /** The tiny model, as if it had been trained on single sentences. */
  static String modelWithoutBags(Path folder) throws IOException {
    Path model = Files.createDirectory(folder.resolve("without bags"));
    for (String name : List.of("model.safetensors", "tokenizer.json")) {
      Files.copy(Path.of(MODEL, name), model.resolve(name));
    }
    var manifest = (ObjectNode) JSON.readTree(Path.of(MODEL, "manifest.json").toFile());
    JSON.writeValue(model.resolve("manifest.json").toFile(), manifest.putNull("fusion"));
    return model.toString();
  }

  /** Some bring their own entities, and the rest name those of {@link #NAMES}. */
  static String documents(Path folder) throws IOException {
    String story = Files.readString(ROOT.resolve("examples/sample/story.txt"));
    List<String> sentences = new ArrayList<>(List.of(story.strip().split("(?<=[a-z]{3}\\.) ")));
    var random = new Random(1);
    List<Object> rows = new ArrayList<>();
    for (int number = 0; number < 60; number++) {
      Collections.shuffle(sentences, random);
      String text = "𠮷田 founded Acme 😀. " + String.join(" ", sentences.subList(0, number % 6));
      List<Object> own =
          List.of(
              Map.of("pos", List.of(0, 2), "id", "Q" + number, "type", "person"),
              Map.of("pos", List.of(11, 15)));
      List<Object> entities = number % 4 == 0 ? own : List.of();
      rows.add(Map.of("id", "d" + number, "text", text, "entities", entities));
    }
    return write(folder.resolve("documents.jsonl"), rows);
  }

  /** Forty small pairs, and the large pair Lee and Acme. Some rows are copies of others. */
  static String instances(Path folder) throws IOException {
    var random = new Random(2);
    List<Object> rows = new ArrayList<>();
    for (int number = 0; number < 2500; number++) {
      rows.add(instance("Lee", random));
    }
    for (int number = 0; number < 200; number++) {
      rows.add(instance("𠮷田" + random.nextInt(1 + random.nextInt(40)), random));
    }
    rows.addAll(List.copyOf(rows.subList(2450, 2550)));
    Collections.shuffle(rows, random);
    return write(folder.resolve("instances.jsonl"), rows);
  }

  private static Object instance(String head, Random random) {
    var text = new StringBuilder(head);
    int words = random.nextInt(50) == 0 ? 40 : 1 + random.nextInt(7);
    random.ints(words, 0, WORDS.size()).forEach(word -> text.append(' ').append(WORDS.get(word)));
    int tail = text.codePointCount(0, text.length()) + 1;
    return Map.of(
        "text", text + " Acme",
        "h", Map.of("pos", List.of(0, 3), "id", head),
        "t", Map.of("pos", List.of(tail, tail + 4)));
  }

  private static String write(Path file, List<Object> rows) throws IOException {
    List<String> lines = new ArrayList<>();
    for (Object row : rows) {
      lines.add(JSON.writeValueAsString(row));
    }
    return Files.write(file, lines).toString();
  }

  static Dataset<Row> readDocuments(SparkSession spark, String file) {
    return spark.read().schema("id string, text string, entities array<" + ENTITY + ">").json(file);
  }

  static Dataset<Row> readInstances(SparkSession spark, String file) {
    return spark.read().schema("text string, h " + ENTITY + ", t " + ENTITY).json(file);
  }

  /** Gives the view's name. */
  static String names(SparkSession spark) {
    spark.read().option("header", true).csv(NAMES).createOrReplaceTempView("names");
    return "names";
  }
}
