package relata.spark;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import relata.Device;
import relata.Document;
import relata.Engine;
import relata.Instance;
import relata.Mention;
import relata.OpenOptions;
import relata.Relata;

/**
 * Times the same rows through the Java binding on one thread, and through one executor of one core.
 * The arguments are an engine, a file of OpenNRE's JSON lines, and the number of rows to make of
 * it.
 */
final class Overhead {
  /** The first warms the JVMs up. */
  private static final int ROUNDS = 2;

  private static final int BATCH = 1024;

  private Overhead() {}

  public static void main(String[] arguments) throws Exception {
    String path = arguments[0];
    SparkSession spark = Sessions.cluster(1, "-XX:+UseSerialGC").getOrCreate();
    Dataset<Row> input = input(spark, arguments[1], Integer.parseInt(arguments[2])).cache();
    List<Document> documents = new ArrayList<>();
    for (Row row : input.collectAsList()) {
      String text = row.getString(0);
      List<Row> entities = List.of(row.getStruct(1), row.getStruct(2));
      documents.add(new Document(text, Mentions.ofDocument(text, entities)));
    }

    Relata.setThreads(1);
    try (Engine engine = Engine.open(Path.of(path), OpenOptions.DEFAULTS.withDevice(Device.CPU))) {
      var extractor = new FactExtractor().setEnginePath(path).setEntitiesCol("entities");
      Dataset<Row> facts = extractor.transform(input.selectExpr("text", "array(h, t) entities"));
      compare(
          "facts",
          () -> inBatches(documents, batch -> engine.extract(batch).facts().size()),
          () -> facts.selectExpr("explode(facts)").queryExecution().toRdd().count());
      Dataset<Row> bags = new BagScorer().setEnginePath(path).transform(input);
      compare(
          "bags",
          () -> inBatches(group(documents), batch -> engine.scoreBags(batch).size()),
          () -> bags.select("*").queryExecution().toRdd().count());
    } finally {
      spark.stop();
    }
  }

  /** Repeats the file as often as it takes. Each repeat has its own texts and pairs. */
  private static Dataset<Row> input(SparkSession spark, String file, int rows) {
    String entity = "struct<pos: array<bigint>, id: string, name: string, type: string>";
    Dataset<Row> data =
        spark.read().schema("text string, h " + entity + ", t " + entity).json(file);
    String renamed =
        "struct(%1$s.pos, concat(coalesce(%1$s.id, %1$s.name), id) id, %1$s.type) %1$s";
    return data.crossJoin(spark.range(1 + (rows - 1) / data.count()))
        .selectExpr("concat(text, ' ', id) text", renamed.formatted("h"), renamed.formatted("t"))
        .limit(rows)
        .repartition(3);
  }

  private static List<List<Instance>> group(List<Document> documents) {
    Map<List<String>, List<Instance>> bags = new LinkedHashMap<>();
    for (Document document : documents) {
      Mention head = document.mentions().get(0);
      Mention tail = document.mentions().get(1);
      bags.computeIfAbsent(List.of(head.id(), tail.id()), pair -> new ArrayList<>())
          .add(new Instance(document.text(), head.entity(), tail.entity()));
    }
    return List.copyOf(bags.values());
  }

  private static <T> long inBatches(List<T> items, ToLongFunction<List<T>> count) {
    long total = 0;
    for (int start = 0; start < items.size(); start += BATCH) {
      total += count.applyAsLong(items.subList(start, Math.min(start + BATCH, items.size())));
    }
    return total;
  }

  private record Cost(long results, double cpuSeconds, double seconds) {}

  private static void compare(String name, LongSupplier binding, LongSupplier spark) {
    for (int round = 1; round <= ROUNDS; round++) {
      Cost bare = measure(binding);
      Cost job = measure(spark);
      if (bare.results != job.results) {
        throw new AssertionError(bare + " from the binding, but " + job + " from Spark");
      }
      System.out.printf(
          "%d %s, round %d: binding %.2f s (CPU %.2f s), Spark %.2f s (CPU %.2f s)%n",
          bare.results, name, round, bare.seconds, bare.cpuSeconds, job.seconds, job.cpuSeconds);
    }
  }

  private static Cost measure(LongSupplier work) {
    long cpuBefore = cpuNanos();
    long start = System.nanoTime();
    long results = work.getAsLong();
    return new Cost(results, (cpuNanos() - cpuBefore) / 1e9, (System.nanoTime() - start) / 1e9);
  }

  /** Of the driver and the executor together. */
  private static long cpuNanos() {
    ProcessHandle driver = ProcessHandle.current();
    return Stream.concat(Stream.of(driver), driver.children())
        .flatMap(process -> process.info().totalCpuDuration().stream())
        .mapToLong(Duration::toNanos)
        .sum();
  }
}
