package relata.spark;

import java.nio.ByteBuffer;
import java.util.OptionalLong;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import relata.Instance;
import relata.Mention;
import relata.RelataException;
import relata.SentenceVector;

/**
 * One distinct instance on its way to its pair's task.
 *
 * @param head the head's id; null if a bad row has none
 * @param tail the tail's id, likewise
 * @param cells the user's text, head and tail, as {@link Columns} gives them
 * @param copies how many input rows it stands for
 * @param error null if it is good
 * @param pairSize the distinct sentences of its pair, if that is large; otherwise null
 * @param pairRows the input rows of its pair, likewise
 * @param vector a model's encoding of it, if its pair is large; otherwise null
 */
record Sentence(
    String head,
    String tail,
    Row cells,
    long copies,
    String error,
    Long pairSize,
    Long pairRows,
    SentenceVector vector) {
  private static final String ENTITY = "struct<pos: array<bigint>, id: string, type: string>";

  /** The rows of {@link #identify}. */
  static final StructType IDENTIFIED =
      StructType.fromDDL(
          """
          head string, tail string, instance struct<text: string, h: %1$s, t: %1$s>,
          copies bigint, error string
          """
              .formatted(ENTITY));

  /** The rows of {@link #toRow}. */
  static final StructType SCHEMA =
      IDENTIFIED
          .add("pairSize", DataTypes.LongType)
          .add("pairRows", DataTypes.LongType)
          .add(
              "vector",
              DataType.fromDDL("struct<values: binary, key: bigint, truncated: boolean>"));

  /** Checks an instance, and finds its pair. An entity's id defaults to its text. */
  static Row identify(Row cells, long copies) {
    String text = cells.getString(0);
    Row head = cells.getStruct(1);
    Row tail = cells.getStruct(2);
    try {
      return RowFactory.create(id(text, head, "head"), id(text, tail, "tail"), cells, copies, null);
    } catch (BadRowException | RelataException.InvalidInput bad) {
      return RowFactory.create(
          head.getString(1), tail.getString(1), cells, copies, bad.getMessage());
    }
  }

  private static String id(String text, Row entity, String role) throws BadRowException {
    Mention mention = Mentions.ofRole(text, entity, role);
    return mention.id().isEmpty()
        ? Mention.defaultId(text.substring(mention.entity().start(), mention.entity().end()))
        : mention.id();
  }

  /** Reads a row of {@link #SCHEMA}, whose last column may be yet to come. */
  static Sentence of(Row row) {
    return new Sentence(
        row.getString(0),
        row.getString(1),
        row.getStruct(2),
        row.getLong(3),
        row.getString(4),
        row.getAs(5),
        row.getAs(6),
        row.size() > 7 && !row.isNullAt(7) ? vectorOf(row.getStruct(7)) : null);
  }

  private static SentenceVector vectorOf(Row cell) {
    var bytes = ByteBuffer.wrap(cell.<byte[]>getAs(0));
    float[] values = new float[bytes.remaining() / Float.BYTES];
    bytes.asFloatBuffer().get(values);
    return new SentenceVector(values, OptionalLong.of(cell.getLong(1)), cell.getBoolean(2));
  }

  Row toRow() {
    Row cell = vector == null ? null : vectorCell();
    return RowFactory.create(head, tail, cells, copies, error, pairSize, pairRows, cell);
  }

  /** As bytes, since Spark would box each float of an array. */
  private Row vectorCell() {
    var bytes = ByteBuffer.allocate(vector.values().length * Float.BYTES);
    bytes.asFloatBuffer().put(vector.values());
    return RowFactory.create(bytes.array(), vector.key().orElseThrow(), vector.truncated());
  }

  Sentence withVector(SentenceVector vector) {
    return new Sentence(head, tail, cells, copies, error, pairSize, pairRows, vector);
  }

  Sentence withError(String error) {
    return new Sentence(head, tail, cells, copies, error, pairSize, pairRows, vector);
  }

  String text() {
    return cells.getString(0);
  }

  Instance instance() {
    try {
      return new Instance(
          text(),
          Mentions.ofRole(text(), cells.getStruct(1), "head").entity(),
          Mentions.ofRole(text(), cells.getStruct(2), "tail").entity());
    } catch (BadRowException bad) {
      throw new AssertionError("identify passed this row", bad);
    }
  }
}
