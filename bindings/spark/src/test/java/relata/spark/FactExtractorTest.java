package relata.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static relata.spark.Fixtures.MODEL;
import static relata.spark.Fixtures.RECOGNIZER;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.SparkException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import relata.Entity;
import relata.Example;
import relata.Index;
import relata.Instance;

class FactExtractorTest extends LocalSpark {
  private static final String FOUNDED =
      "{'text': 'Ana founded Acme', 'entities': [{'pos': [0, 3]}, {'pos': [12, 16]}]}";

  private static FactExtractor withOwnEntities(String engine) {
    return new FactExtractor().setEnginePath(engine).setEntitiesCol("entities");
  }

  @Test
  void onlyTheNamedRelationsAreKept() {
    Dataset<Row> input =
        rows("{'text': 'Ana Lee founded Acme. Filler never paid. Lee joined Orbis.'}");
    var extractor =
        new FactExtractor()
            .setEnginePath(Fixtures.JOINT)
            .setRelations("joined")
            .setThreshold(0.5)
            .setF32(true);
    assertEquals(
        List.of("joined"),
        extractor.transform(input).selectExpr("facts.relation").first().getList(0));
  }

  @Test
  void theReadyModelOpensByItsName() {
    Dataset<Row> input = rows("{'text': 'Phil Knight was born in Portland, Oregon.'}");
    Dataset<Row> output = new FactExtractor().setEnginePath("english").transform(input);
    assertEquals("[true,null]", output.selectExpr("size(facts) > 0", "error").first().toString());
  }

  @Test
  void aJointModelFindsItsOwnEntities() {
    Dataset<Row> input =
        rows("{'text': 'Zoe Park paid. Orbis thanked filler. Park thanked Acme.'}");
    Dataset<Row> output = new FactExtractor().setEnginePath(Fixtures.JOINT).transform(input);
    assertEquals(
        "[1,Zoe Park,funds,Orbis,null]",
        output
            .selectExpr(
                "size(facts)", "facts[0].h.id", "facts[0].relation", "facts[0].t.id", "error")
            .first()
            .toString());
  }

  @Test
  void aDescribedFactNamesTheDescriptionThatFired() {
    // The weights are random, so any score must do.
    Dataset<Row> output =
        withOwnEntities(Fixtures.DESCRIBED).setThreshold(1e-9).transform(rows(FOUNDED));
    Row fact = output.selectExpr("inline(facts)").filter("relation = 'founded'").head();
    assertEquals("{head} founded {tail}.", fact.<String>getAs("description"));
  }

  @Test
  void aBadRowFillsTheErrorColumn() {
    String bad =
        """
        {'text': null}
        {'text': '😀 Ana', 'entities': [{'pos': [0, 1]}, {'pos': [2, 6]}]}
        {'text': 'Ana', 'entities': [null]}
        {'text': '%s', 'entities': [{'pos': [0, 2000]}]}
        {'text': 'Ana founded Acme'}
        {'text': 'It rained.', 'entities': []}
        """
            .formatted("a".repeat(2000));
    Dataset<Row> output = withOwnEntities(MODEL).transform(rows(bad + FOUNDED));
    assertEquals(
        List.of(
            "[null,the text is null]",
            "[null,span 2..6 is past the end of the text (5 code points)]",
            "[null,entity 0: pos must be a start and an end]",
            "[null,entity 0: it is over 1024 bytes]",
            "[null,it brings no entities, and no name list or recogniser was given]",
            "[false,null]",
            "[true,null]"),
        output
            .selectExpr("if(facts is null, null, size(facts) > 0)", "error")
            .collectAsList()
            .stream()
            .map(Row::toString)
            .toList());
  }

  @Test
  void aCrowdedSentenceGivesBothFactsAndAnError() {
    String entities =
        IntStream.range(0, 40)
            .mapToObj(at -> "{'pos': [%d, %d], 'id': %d}".formatted(4 * at, 4 * at + 3, at))
            .collect(Collectors.joining(","));
    String crowded = "{'text': '%s', 'entities': [%s]}".formatted("Ana ".repeat(40), entities);
    Row row = withOwnEntities(MODEL).transform(rows(crowded)).select("facts", "error").head();
    assertNotEquals(List.of(), row.getList(0));
    assertTrue(row.getString(1).startsWith("the sentence at [0, 159]: "), row.getString(1));
  }

  @Test
  void optionsMeanWhatTheCommandsFlagsDo() throws Exception {
    String text = "{\"id\": \"a\", \"text\": \"Ana left. Lee founded Acme. NIKE left dallas.\"}";
    String file = Files.writeString(folder.resolve("a.jsonl"), text).toString();
    Dataset<Row> input = Fixtures.readDocuments(spark, file);
    var recognizing =
        new FactExtractor()
            .setEnginePath(MODEL)
            .setRecognizerPath(RECOGNIZER)
            .setUnsplit(true)
            .setTypeRules(new String[] {"founded=PER,ORG"});
    assertEquals(
        Command.facts(MODEL, file, "--ner", RECOGNIZER, "--unsplit", "--types", "founded=PER,ORG"),
        Command.facts(recognizing.transform(input)));

    var naming =
        new FactExtractor()
            .setEnginePath(MODEL)
            .setNamesTable(Fixtures.names(spark))
            .setIgnoreCase(true)
            .setThreshold(0.1);
    assertEquals(
        Command.facts(
            MODEL, file, "--entities", Fixtures.NAMES, "--ignore-case", "--threshold", "0.1"),
        Command.facts(naming.transform(input)));
  }

  @Test
  void namesMayHaveIdsAndAListOfAliases() {
    rows("{'name': 'Ana Lund', 'id': 7, 'aliases': ['Ana', null]}\n{'name': 'Acme'}")
        .createOrReplaceTempView("people");
    var extractor = new FactExtractor().setEnginePath(MODEL).setNamesTable("people");
    Row ids =
        extractor.transform(rows(FOUNDED)).selectExpr("facts[0].h.id", "facts[0].t.id").head();
    assertEquals("[7,Acme]", ids.toString());
  }

  @Test
  void eachTransformSeesTheIndexAsItWasThen() {
    Path file = folder.resolve("growing.index");
    var extractor = withOwnEntities(file.toString()).setThreshold(0.5);
    var taught = new Instance("Ana founded Acme", new Entity(0, 3), new Entity(12, 16));
    try (Index index = Index.openWritable(file)) {
      String id = index.add(List.of(new Example(taught, "founded"))).get(0).orElseThrow();
      Dataset<Row> before = extractor.transform(rows(FOUNDED)).selectExpr("facts[0].relation");
      index.delete(List.of(id));
      index.add(List.of(new Example(taught, "owns")));
      Dataset<Row> after = extractor.transform(rows(FOUNDED)).selectExpr("facts[0].relation");
      assertEquals("founded", before.head().getString(0));
      assertEquals("owns", after.head().getString(0));
      assertEquals("founded", before.head().getString(0));
    }
  }

  @Test
  void anIndexIsSentWholeWhileThisProcessWritesIt() throws Exception {
    Path file = folder.resolve("busy.index");
    var extractor = withOwnEntities(file.toString()).setThreshold(0.5);
    var taught = new Instance("Ana founded Acme", new Entity(0, 3), new Entity(12, 16));
    var added = new AtomicLong();
    var stop = new AtomicBoolean();
    try (Index index = Index.openWritable(file)) {
      Runnable add =
          () ->
              index.add(
                  List.of(new Example(taught, "founded", "" + added.incrementAndGet(), true)));
      add.run();
      Dataset<Row> input = rows(FOUNDED);
      var writer =
          CompletableFuture.runAsync(
              () -> {
                while (!stop.get()) {
                  add.run();
                }
              });
      Dataset<Row> facts;
      try {
        facts = extractor.transform(input);
      } finally {
        stop.set(true);
      }
      writer.get();
      assertEquals("founded", facts.selectExpr("facts[0].relation").head().getString(0));
    }
    try (Index reopened = Index.open(file)) {
      assertEquals(added.get(), reopened.indexInfo().examples());
    }
  }

  @Test
  @Timeout(60)
  void aCopyIsSharedWhileItIsInUseAndThenDeleted() throws Exception {
    String index = Fixtures.index(folder);
    Shipment shipment = Shipment.send(spark, index);
    assertSame(shipment, Shipment.send(spark, index));
    Path copy = Outbox.get().folder().resolve(Path.of(shipment.uri()).getFileName());
    assertTrue(Files.exists(copy));
    assertFalse(Files.exists(shipment.open(downloaded -> downloaded)));
    shipment = null;
    while (Files.exists(copy)) {
      System.gc();
      Thread.sleep(10);
    }
  }

  @Test
  void aNameTableIsMergedByTheLibrary() {
    rows("{'name': 'Ana Lund', 'aliases': 'Ana| '}\n"
            + "{'name': 'Ana Lund', 'type': 'PER'}\n"
            + "{'name': 'Acme'}")
        .createOrReplaceTempView("merged");
    var extractor = new FactExtractor().setEnginePath(MODEL).setNamesTable("merged");
    Row head = extractor.transform(rows(FOUNDED)).selectExpr("facts[0].h").head();
    assertEquals("[[Ana Lund,Ana,PER]]", head.toString());

    rows("{'name': 'Ana', 'type': 'PER'}\n{'name': 'Ana', 'type': 'ORG'}")
        .createOrReplaceTempView("merged");
    assertFails(
        SparkException.class,
        "the names in merged: row 1: \"Ana\" has the type",
        extractor.transform(rows(FOUNDED))::head);
  }

  @Test
  void anUnusableEngineFailsTheJobByName() throws Exception {
    Dataset<Row> input = rows(FOUNDED);
    String damaged = Files.writeString(folder.resolve("a.index"), "no index").toString();
    assertFails(
        IllegalArgumentException.class,
        "cannot find " + damaged + "s",
        () -> withOwnEntities(damaged + "s").transform(input));
    assertFails(
        IllegalArgumentException.class,
        "cannot copy " + damaged,
        () -> withOwnEntities(damaged).transform(input));
    assertFails(
        SparkException.class,
        "cannot open " + folder,
        withOwnEntities(folder.toString()).transform(input)::head);
    assertFails(
        SparkException.class,
        "Spark gave this task no GPU",
        withOwnEntities(MODEL).setDevice("cuda").transform(input)::head);
    assertFails(
        SparkException.class,
        "a precision needs thresholds",
        withOwnEntities(MODEL).setMinPrecision(0.9).transform(input)::head);
    assertFails(
        SparkException.class,
        "budget",
        withOwnEntities(MODEL).setMemoryBudget(1).transform(input)::head);
  }
}
