package relata.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.regexp_replace;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.transform;

import java.util.Arrays;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Checks the user's columns, and gives them in the one form that {@link Mentions} reads. In each
 * method, {@code param} is the parameter that named the column.
 */
final class Columns {
  private static final String ENTITY =
      "struct<pos:array<int>,id:string,type:string>, where id and type are optional";

  private Columns() {}

  static Column text(StructType schema, String param, String name) {
    DataType type = typeOf(schema, param, name);
    require(type instanceof StringType, param, name, type, "string");
    return quoted(name);
  }

  static Column entity(StructType schema, String param, String name) {
    DataType type = typeOf(schema, param, name);
    require(isEntity(type), param, name, type, ENTITY);
    return standardEntity(quoted(name), (StructType) type);
  }

  static Column entities(StructType schema, String param, String name) {
    DataType type = typeOf(schema, param, name);
    DataType element = type instanceof ArrayType array ? array.elementType() : null;
    require(isEntity(element), param, name, type, "an array of " + ENTITY);
    return transform(quoted(name), entity -> standardEntity(entity, (StructType) element));
  }

  /** Spark resolves names in any letter case, so two that differ only so would be ambiguous. */
  static StructType append(StructType schema, String param, String name, DataType type) {
    if (Arrays.stream(schema.fieldNames()).anyMatch(name::equalsIgnoreCase)) {
      throw new IllegalArgumentException(param + ": the column " + name + " already exists");
    }
    return schema.add(name, type);
  }

  static Optional<DataType> find(StructType schema, String name) {
    return Arrays.stream(schema.fields())
        .filter(field -> field.name().equals(name))
        .map(StructField::dataType)
        .findFirst();
  }

  private static DataType typeOf(StructType schema, String param, String name) {
    String missing = "%s: there is no column %s among %s";
    return find(schema, name)
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    missing.formatted(param, name, Arrays.toString(schema.fieldNames()))));
  }

  private static void require(
      boolean fits, String param, String name, DataType type, String expected) {
    if (!fits) {
      throw new IllegalArgumentException(
          "%s: the column %s is %s, not %s".formatted(param, name, type.catalogString(), expected));
    }
  }

  private static boolean isEntity(DataType type) {
    return type instanceof StructType fields
        && find(fields, "pos").orElse(null) instanceof ArrayType pos
        && pos.elementType() instanceof IntegralType
        && find(fields, "id").map(Columns::isName).orElse(true)
        && find(fields, "type").map(Columns::isName).orElse(true);
  }

  private static boolean isName(DataType type) {
    return type instanceof StringType || type instanceof IntegralType || type instanceof NullType;
  }

  private static Column standardEntity(Column entity, StructType fields) {
    return struct(
        entity.getField("pos").cast("array<bigint>").as("pos"),
        optionalName(entity, fields, "id"),
        optionalName(entity, fields, "type"));
  }

  private static Column optionalName(Column entity, StructType fields, String name) {
    Column value = find(fields, name).isPresent() ? entity.getField(name) : lit(null);
    // As in a file, white space around a cell is no part of it. SQL's trim takes only spaces.
    return regexp_replace(value.cast("string"), "(?U)\\A\\s+|\\s+\\z", "").as(name);
  }

  private static Column quoted(String name) {
    return col("`" + name.replace("`", "``") + "`");
  }
}
