package relata;

import static java.lang.Float.floatToRawIntBits;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Runs the shared cases. tests/bindings/README.md describes the arguments and the output. */
final class Cases {
  private static final PrintStream OUT = new PrintStream(System.out, true, StandardCharsets.UTF_8);

  private Cases() {}

  public static void main(String[] arguments) throws IOException {
    Locale.setDefault(Locale.ROOT);
    List<Example> examples = new ArrayList<>();
    Map<String, List<Instance>> bagsByName = new LinkedHashMap<>();
    for (String line : Files.readAllLines(Path.of(arguments[1]))) {
      String[] fields = line.replace('~', '\0').split("\t");
      int[] at = Arrays.stream(fields[3].split(" ")).mapToInt(Integer::parseInt).toArray();
      var instance = new Instance(fields[4], new Entity(at[0], at[1]), new Entity(at[2], at[3]));
      if (fields[0].equals("teach")) {
        examples.add(new Example(instance, fields[1]));
      } else {
        bagsByName.computeIfAbsent(fields[1], name -> new ArrayList<>()).add(instance);
      }
    }
    List<List<Instance>> bags = List.copyOf(bagsByName.values());

    Path path = Path.of(arguments[2]);
    if (arguments[0].equals("teach")) {
      try (Index index = Index.openWritable(path)) {
        index.add(examples);
      }
      return;
    }
    try (Engine engine = Engine.open(path, OpenOptions.DEFAULTS.withDevice(Device.CPU))) {
      if (arguments[0].equals("ask")) {
        engine.scoreBags(bags).forEach(Cases::print);
      } else {
        Relata.setThreads(1);
        printTime(engine, Collections.nCopies(1, bags.get(0).get(0)));
        printTime(engine, Collections.nCopies(256, bags.get(0).get(0)));
      }
    }
  }

  private static void print(Result<Prediction> result) {
    if (result instanceof Result.Failure<Prediction> failure) {
      OUT.printf("error %d%n", failure.error().status().code);
      return;
    }
    Prediction prediction = result.orElseThrow();
    OUT.print(prediction.relation().orElse("-"));
    prediction.scores().values().forEach(score -> OUT.printf(" %x", floatToRawIntBits(score)));
    Evidence evidence = prediction.evidence();
    for (var s : evidence.sentences()) {
      OUT.printf(" s:%x:%x", floatToRawIntBits(s.score()), floatToRawIntBits(s.weight()));
      OUT.printf(":%d:%d:%d", s.depth(), s.duplicateOf(), s.truncated() ? 1 : 0);
    }
    evidence.merges().forEach(merge -> OUT.printf(" m:%d:%d", merge.heavy(), merge.light()));
    for (var n : evidence.neighbours()) {
      OUT.printf(" n:%s:%s:%d", n.id(), n.label(), n.examples());
      OUT.printf(":%d:%x", n.sentence(), floatToRawIntBits(n.similarity()));
    }
    OUT.printf(" %d %d%n", evidence.reduced() ? 1 : 0, evidence.truncated() ? 1 : 0);
  }

  private static void printTime(Engine engine, List<Instance> batch) {
    long best = Long.MAX_VALUE;
    for (int round = 0; round < 200; round++) {
      long start = System.nanoTime();
      for (int done = 0; done < 256; done += batch.size()) {
        engine.score(batch);
      }
      best = Math.min(best, System.nanoTime() - start);
    }
    OUT.printf("%.2f%n", best / 1e3 / 256);
  }
}
