package relata.spark;

import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.concat;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.split;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.StructType;
import relata.Finder;
import relata.NameRow;
import relata.RelataException;

/**
 * A table of entity names, read by the driver and broadcast.
 *
 * @param rows each a name, an id, a type, and then any aliases
 */
record NameTable(String table, boolean ignoreCase, String digest, Broadcast<String[][]> rows)
    implements ShippedFinder {
  static NameTable send(SparkSession spark, String table, boolean ignoreCase) {
    String[][] rows = read(spark.table(table));
    MessageDigest digest = Digests.start();
    for (String[] row : rows) {
      digest.update(
          (row.length + "\0" + String.join("\0", row) + "\0").getBytes(StandardCharsets.UTF_8));
    }
    var context = JavaSparkContext.fromSparkContext(spark.sparkContext());
    return new NameTable(table, ignoreCase, Digests.finish(digest), context.broadcast(rows));
  }

  @Override
  public Finder borrow(TaskContext task) {
    var slot = new ExecutorCache.Slot<>(Finder.class, "the names in " + table, ignoreCase);
    return ExecutorCache.borrow(task, slot, digest, this::compile);
  }

  private Finder compile() {
    List<NameRow> list = Arrays.stream(rows.value()).map(NameTable::nameRow).toList();
    try {
      return ignoreCase ? Finder.ofNameRowsIgnoringCase(list) : Finder.ofNameRows(list);
    } catch (RelataException cause) {
      throw new IllegalStateException("the names in " + table + ": " + cause.getMessage(), cause);
    }
  }

  private static NameRow nameRow(String[] cells) {
    return new NameRow(cells[0], cells[1], cells[2], Arrays.asList(cells).subList(3, cells.length));
  }

  private static String[][] read(Dataset<Row> table) {
    StructType schema = table.schema();
    Column name = Columns.text(schema, "namesTable", "name");
    Column cells =
        concat(array(name, optional(schema, "id"), optional(schema, "type")), aliases(schema));
    return table.select(cells).collectAsList().stream()
        .map(
            row ->
                row.<String>getList(0).stream().map(cell -> Objects.requireNonNullElse(cell, "")))
        .map(row -> row.toArray(String[]::new))
        .toArray(String[][]::new);
  }

  private static Column optional(StructType schema, String name) {
    return (Columns.find(schema, name).isPresent() ? col(name) : lit(null)).cast("string");
  }

  private static Column aliases(StructType schema) {
    boolean listed = Columns.find(schema, "aliases").orElse(null) instanceof ArrayType;
    Column aliases = listed ? col("aliases") : split(optional(schema, "aliases"), "\\|");
    return coalesce(aliases, array()).cast("array<string>");
  }
}
