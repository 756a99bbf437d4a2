package relata.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.shiftrightunsigned;
import static org.apache.spark.sql.functions.udf;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static relata.spark.Fixtures.MODEL;

import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.util.LongAccumulator;
import org.junit.jupiter.api.Test;

class BagScorerTest extends LocalSpark {
  private static BagScorer scorer() {
    return new BagScorer().setEnginePath(MODEL);
  }

  /** So many distinct sentences about Lee and Acme. */
  private static Dataset<Row> onePair(long sentences) {
    return spark
        .range(0, sentences, 1, 4)
        .selectExpr(
            "concat('Lee founded Acme ', id) as text",
            "named_struct('pos', array(0, 3)) as h",
            "named_struct('pos', array(12, 16)) as t");
  }

  @Test
  void aModelWithoutBagsScoresAsTheCommandDoes() throws Exception {
    String model = Fixtures.modelWithoutBags(folder);
    String file = Fixtures.instances(folder);
    assertEquals(
        Command.bags(model, file),
        Command.bags(scorer().setEnginePath(model).transform(Fixtures.readInstances(spark, file))));
  }

  @Test
  void anEngineWithoutVectorsScoresALargePair() {
    for (String engine : List.of(Fixtures.JOINT, Fixtures.DESCRIBED)) {
      Dataset<Row> scored = scorer().setEnginePath(engine).transform(onePair(1100));
      Row pair = scored.selectExpr("sentences", "size(evidence) > 0", "error").head();
      assertEquals("[1100,true,null]", pair.toString(), engine);
    }
  }

  @Test
  void paperScoresAreTheCommands() throws Exception {
    String file = Fixtures.instances(folder);
    Dataset<Row> input = Fixtures.readInstances(spark, file);
    assertEquals(
        Command.bags(MODEL, file, "--paper-scores"),
        Command.bags(scorer().setPaperScores(true).transform(input)));
  }

  @Test
  void aBadRowGetsItsOwnRowAndItsPairIsScoredWithoutIt() {
    String tail = "'t': {'pos': [0, 1], 'id': 'Acme'}";
    Dataset<Row> bad =
        rows(
            """
            {'h': {'pos': [0, 3]}, 't': {'pos': [4, 5]}}
            {'h': {'pos': [0, 3]}, 't': {'pos': [4, 5]}}
            {'text': 'no head', %1$s}
            {'text': 'reversed', 'h': {'pos': [3, 1], 'id': 'Lee'}, %1$s}
            {'text': '%2$s', 'h': {'pos': [2, 160], 'id': 'Lee'}, %1$s}
            """
                .formatted(tail, "ana ".repeat(41)));
    // A small pair and a large one meet the engine at different steps.
    for (int size : new int[] {3, 1200}) {
      List<String> output =
          scorer()
              .transform(onePair(size).unionByName(bad, true))
              .selectExpr("head", "left(evidence[0].text, 7)", "sentences", "prediction is null")
              .collectAsList()
              .stream()
              .map(Row::toString)
              .sorted()
              .toList();
      assertEquals(
          List.of(
              "[Lee,Lee fou," + (size + 1) + ",false]",
              "[Lee,ana ana,1,true]",
              "[Lee,reverse,1,true]",
              "[null,no head,1,true]",
              "[null,null,2,true]"),
          output);
    }
    assertEquals(
        List.of(
            "head: pos must be a start and an end",
            "head: span 3..1 is reversed",
            "the text is null",
            "the two entities alone do not fit the model's window of 32 tokens"),
        scorer().transform(bad).collectAsList().stream()
            .map(row -> row.<String>getAs("error"))
            .sorted()
            .toList());
  }

  @Test
  void aSampleIsTheLowestHashesWhateverThePartitioning() throws Exception {
    Dataset<Row> large =
        Fixtures.readInstances(spark, Fixtures.instances(folder)).filter("h.id = 'Lee'");
    String hash = "xxhash64(text, cast(h.pos as array<long>), h.id, cast(t.pos as array<long>))";
    List<String> lowest =
        large
            .distinct()
            .orderBy(shiftrightunsigned(expr(hash), 1))
            .limit(300)
            .toJSON()
            .collectAsList();
    String sample = Files.write(folder.resolve("sample.jsonl"), lowest).toString();
    List<String> expected = Command.bags(MODEL, sample);
    for (int partitions : new int[] {1, 5}) {
      Dataset<Row> scored = scorer().setMaxBagSize(300).transform(large.repartition(partitions));
      Dataset<Row> whole = scored.filter("prediction.sampled and sentences = 2550");
      assertEquals(
          expected, Command.bags(whole.drop("sentences").selectExpr("*", "300 sentences")));
    }
  }

  @Test
  void int8MovesAScoreALittle() {
    Number exact = scorer().transform(onePair(1)).select("prediction.score").head().getAs(0);
    Number quick =
        scorer().setInt8(true).transform(onePair(1)).select("prediction.score").head().getAs(0);
    assertNotEquals(exact, quick);
    assertEquals(exact.doubleValue(), quick.doubleValue(), 0.05);
  }

  @Test
  void spellingsOfOneNameAreOnePair() {
    Dataset<Row> spellings =
        rows(
            """
            {'text': 'Zo\u00eb Li at Acme', 'h': {'pos': [0, 6]}, 't': {'pos': [10, 14]}}
            {'text': 'Zoe\u0308\u00a0Li at Acme', 'h': {'pos': [0, 7]}, 't': {'pos': [11, 15], 'id': '\u00a0Acme '}}
            """);
    assertEquals(
        "[[Zo\u00eb Li,Acme,2]]",
        scorer()
            .transform(spellings)
            .select("head", "tail", "sentences")
            .collectAsList()
            .toString());
  }

  @Test
  void aPairSaysSampledOnlyPastTheLimit() {
    for (int size : new int[] {5, 1100}) {
      for (int limit : new int[] {size - 1, size}) {
        Dataset<Row> scored = scorer().setMaxBagSize(limit).transform(onePair(size));
        Row pair = scored.select("sentences", "prediction.sampled").head();
        assertEquals("[" + size + "," + (limit < size) + "]", pair.toString());
      }
    }
  }

  @Test
  void aMillionSentencesDoNotSinkOneTask() throws Exception {
    var mostEncoded = new AtomicLong();
    var mostGathered = new AtomicLong();
    var listener =
        new SparkListener() {
          @Override
          public void onTaskEnd(SparkListenerTaskEnd task) {
            TaskMetrics metrics = task.taskMetrics();
            long read = metrics.shuffleReadMetrics().recordsRead();
            long written = metrics.shuffleWriteMetrics().recordsWritten();
            if (task.taskType().equals("ResultTask")) {
              mostGathered.accumulateAndGet(read, Math::max);
            } else if (read > 0) {
              mostEncoded.accumulateAndGet(written, Math::max);
            }
          }
        };
    spark.sparkContext().addSparkListener(listener);
    Dataset<Row> scored = scorer().transform(onePair(1_000_000));
    List<Row> pairs = scored.select("sentences", "prediction.sampled", "error").collectAsList();
    spark.sparkContext().listenerBus().waitUntilEmpty();
    spark.sparkContext().removeSparkListener(listener);

    assertEquals("[[1000000,true,null]]", pairs.toString());
    assertEquals(102_500, mostGathered.get(), 2500);
    assertNotEquals(0, mostEncoded.get());
    assertTrue(mostEncoded.get() < 0.7 * mostGathered.get(), mostEncoded + " in one task");
  }

  @Test
  void theInputIsComputedOnce() {
    LongAccumulator computed = spark.sparkContext().longAccumulator();
    UDF1<String, String> counting =
        text -> {
          computed.add(1);
          return text;
        };
    Dataset<Row> input =
        onePair(20).withColumn("text", udf(counting, DataTypes.StringType).apply(col("text")));
    assertEquals(1, scorer().transform(input).collectAsList().size());
    assertEquals(20, computed.sum());
  }
}
