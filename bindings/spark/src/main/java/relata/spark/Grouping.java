package relata.spark;

import static org.apache.spark.sql.functions.broadcast;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.shiftrightunsigned;
import static org.apache.spark.sql.functions.sum;
import static org.apache.spark.sql.functions.when;
import static org.apache.spark.sql.functions.xxhash64;

import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;

/**
 * The plan that brings each pair's sentences together without letting a large pair sink its task.
 *
 * <ol>
 *   <li>A shuffle by content merges copies, and spreads every pair over all partitions.
 *   <li>The large pairs are counted, and those counts are broadcast.
 *   <li>While they are still spread, large pairs are sampled and a model encodes their sentences.
 *   <li>A shuffle by pair gathers what is left.
 * </ol>
 */
final class Grouping {
  /** Up to this many distinct sentences are a few seconds' work for the task that gathers them. */
  private static final int SMALL_PAIR = 1000;

  /** A sentence's place in the sample: from 0 to 2^63, and set by its content alone. */
  private static final Column SAMPLE_KEY = shiftrightunsigned(xxhash64(col("instance")), 1);

  private static final Column IS_BAD = col("error").isNotNull();

  private Grouping() {}

  /** Gives rows of {@link Sentence}, each pair's together and in the order of their sample keys. */
  static Dataset<Row> byPair(
      Dataset<?> input, Column instance, ShippedEngine engine, int maxBagSize) {
    // No filter is pushed through this map, so both of its readers share the shuffle before it.
    Dataset<Row> sentences =
        input
            .groupBy(instance.as("instance"))
            .count()
            .map(
                (MapFunction<Row, Row>) row -> Sentence.identify(row.getStruct(0), row.getLong(1)),
                Encoders.row(Sentence.IDENTIFIED));
    Column samePair =
        col("head").equalTo(col("pairHead")).and(col("tail").equalTo(col("pairTail")));
    // A number, because Spark would merge small partitions, and even those are much work.
    int partitions = input.sparkSession().sessionState().conf().defaultNumShufflePartitions();
    return sentences
        .join(broadcast(largePairs(sentences)), samePair, "left")
        .drop("pairHead", "pairTail")
        .filter(IS_BAD.or(col("pairSize").isNull()).or(mayBeSampled(maxBagSize)))
        .mapPartitions(new LargePairEncoding(engine), Encoders.row(Sentence.SCHEMA))
        .repartition(partitions, col("head"), col("tail"), when(IS_BAD, SAMPLE_KEY))
        .sortWithinPartitions(col("head"), col("tail"), SAMPLE_KEY, col("instance"));
  }

  private static Dataset<Row> largePairs(Dataset<Row> sentences) {
    return sentences
        .filter(col("error").isNull())
        .groupBy(col("head").as("pairHead"), col("tail").as("pairTail"))
        .agg(count(lit(1)).as("pairSize"), sum("copies").as("pairRows"))
        .filter(col("pairSize").gt(SMALL_PAIR));
  }

  /**
   * The sample is the sentences with the lowest keys. Keys are uniform, so this cut leaves enough
   * of them, with eight standard deviations to spare.
   */
  private static Column mayBeSampled(int maxBagSize) {
    double expected = maxBagSize + 8 * Math.sqrt(maxBagSize) + 64;
    return SAMPLE_KEY.cast("double").multiply(col("pairSize")).leq(expected * Long.MAX_VALUE);
  }
}
