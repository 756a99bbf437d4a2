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

  private final List<Example> examples = new ArrayList<>();
  private final Map<String, List<Instance>> bagsByName = new LinkedHashMap<>();
  private final List<Document> documents = new ArrayList<>();
  private final List<Name> names = new ArrayList<>();
  private final List<Instance> named = new ArrayList<>();

  private Cases(Path file) throws IOException {
    for (String line : Files.readAllLines(file)) {
      String[] fields = line.replace('~', '\0').split("\t");
      int[] at = Arrays.stream(fields[3].split(" ")).mapToInt(Integer::parseInt).toArray();
      var instance = new Instance(fields[4], new Entity(at[0], at[1]), new Entity(at[2], at[3]));
      switch (fields[0]) {
        case "teach" -> examples.add(new Example(instance, fields[1]));
        case "ask" ->
            bagsByName.computeIfAbsent(fields[1], name -> new ArrayList<>()).add(instance);
        case "bare" -> documents.add(new Document(instance.text(), List.of()));
        default -> addDocument(instance, fields[1], fields[0].equals("given"));
      }
    }
  }

  private void addDocument(Instance row, String headId, boolean given) {
    var pair =
        List.of(
            new Mention(new Entity(row.head().start(), row.head().end(), "PER"), headId),
            new Mention(new Entity(row.tail().start(), row.tail().end(), "ORG")));
    documents.add(given ? new Document(row.text(), pair) : new Document(row.text()));
    if (!given) {
      named.add(row);
      for (Mention mention : pair) {
        Entity entity = mention.entity();
        String name = row.text().substring(entity.start(), entity.end());
        names.add(new Name(name, mention.id(), entity.kind()));
      }
    }
  }

  public static void main(String[] arguments) throws IOException {
    Locale.setDefault(Locale.ROOT);
    var cases = new Cases(Path.of(arguments[1]));
    List<List<Instance>> bags = List.copyOf(cases.bagsByName.values());

    Path path = Path.of(arguments[2]);
    if (arguments[0].equals("teach")) {
      try (Index index = Index.openWritable(path)) {
        index.add(cases.examples);
        index.snapshot(Path.of(path + ".snapshot"));
      }
      return;
    }
    if (arguments[0].equals("text")) {
      cases.named.forEach(Cases::printHead);
      return;
    }
    var options =
        OpenOptions.DEFAULTS.withDevice(Device.CPU).withPaperScores(arguments[0].equals("paper"));
    try (Engine engine = Engine.open(path, options)) {
      switch (arguments[0]) {
        case "ask", "paper" -> {
          engine.scoreBags(bags).forEach(Cases::print);
          engine.scoreBagsSkippingBad(bags).forEach(Cases::printSalvaged);
        }
        case "extract" -> cases.printExtractions(engine);
        default -> {
          Relata.setThreads(1);
          printTime(engine, Collections.nCopies(1, bags.get(0).get(0)));
          printTime(engine, Collections.nCopies(256, bags.get(0).get(0)));
        }
      }
    }
  }

  private void printExtractions(Engine model) {
    try (Index index = Index.inMemory();
        Index cascade = index.cascade(model, 0.75f);
        Index lenient = cascade.withThreshold(0.25f);
        Finder finder = Finder.ofNamesIgnoringCase(names);
        Finder rowFinder =
            Finder.ofNameRowsIgnoringCase(names.stream().map(Cases::asAlias).toList())) {
      index.add(examples);
      var options = ExtractOptions.DEFAULTS.withFinder(finder);
      var rules = List.of(TypeRule.parse("works_at=PER,ORG"));
      printFacts(lenient.extract(documents, options));
      printFacts(lenient.extract(documents, options.withFinder(rowFinder).withMerge(true)));
      printFacts(lenient.extract(documents, options.withUnsplit(true).withTypeRules(rules)));
      printFacts(lenient.extract(documents));
    }
  }

  private static NameRow asAlias(Name name) {
    String id = name.id().isEmpty() ? name.name() : name.id();
    return new NameRow("unseen", id, name.kind(), List.of(name.name()));
  }

  private static void printHead(Instance row) {
    var units = new Span(row.head().start(), row.head().end());
    Span head = OffsetUnit.UTF16.convert(row.text(), List.of(units), OffsetUnit.CODE_POINTS).get(0);
    OUT.printf("%s %d-%d%n", Mention.defaultId(units.in(row.text())), head.start(), head.end());
  }

  private static void printSalvaged(SalvagedBag bag) {
    bag.skipped().forEach((at, error) -> OUT.printf("skipped %d %d%n", at, error.status().code));
    print(bag.prediction());
  }

  private void printFacts(Extraction found) {
    for (Fact f : found.facts()) {
      OUT.printf("%s/%s %s %s/%s", f.head(), f.headKind(), f.relation(), f.tail(), f.tailKind());
      OUT.printf(" %x e:%d", floatToRawIntBits(f.score()), f.engine().ordinal() + 1);
      for (Fact.Support s : f.supports()) {
        OUT.printf(" %d", s.document());
        String text = documents.get(s.document()).text();
        for (Span span : List.of(s.sentence(), s.head(), s.tail())) {
          OUT.printf(":%d-%d", bytesBefore(text, span.start()), bytesBefore(text, span.end()));
        }
        OUT.printf(
            ":%x:%d%d%d",
            floatToRawIntBits(s.score()),
            s.limited() ? 1 : 0,
            s.truncated() ? 1 : 0,
            s.reduced() ? 1 : 0);
      }
      OUT.println();
    }
    found.notices().forEach(n -> OUT.printf("notice %d %d%n", n.document(), n.status().code));
  }

  /** By the JDK's encoder, so that it checks the binding's own conversion. */
  private static int bytesBefore(String text, int index) {
    return text.substring(0, index).getBytes(StandardCharsets.UTF_8).length;
  }

  private static void print(Result<Prediction> result) {
    if (result instanceof Result.Failure<Prediction> failure) {
      OUT.printf("error %d%n", failure.error().status().code);
      return;
    }
    Prediction prediction = result.orElseThrow();
    OUT.printf("%s e:%d", prediction.relation().orElse("-"), prediction.engine().ordinal() + 1);
    prediction.scores().values().forEach(score -> OUT.printf(" %x", floatToRawIntBits(score)));
    prediction.accepted().forEach(relation -> OUT.print(" a:" + relation));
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
