package relata.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;

import java.util.Arrays;
import java.util.List;
import org.apache.spark.ml.param.BooleanParam;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.StringArrayParam;
import org.apache.spark.ml.util.DefaultParamsReader;
import org.apache.spark.ml.util.Identifiable$;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import relata.RelataException;
import relata.TypeRule;

/**
 * Adds to each document the facts that it states, in the column "facts", and an error column. Its
 * entities come from {@link #entitiesCol}, or else {@link #namesTable} or {@link #recognizerPath}.
 * A joint model needs none of them.
 */
public final class FactExtractor extends EngineTransformer<FactExtractor> {
  private static final long serialVersionUID = 1;

  private final Param<String> entitiesCol =
      new Param<>(uid(), "entitiesCol", "the input column of a document's own entities");
  private final Param<String> namesTable =
      new Param<>(uid(), "namesTable", "a table or view of name, and perhaps id, type and aliases");
  private final BooleanParam ignoreCase =
      new BooleanParam(uid(), "ignoreCase", "whether names match in any letter case");
  private final Param<String> recognizerPath =
      new Param<>(uid(), "recognizerPath", "the folder of a BERT token classifier");
  private final BooleanParam unsplit =
      new BooleanParam(uid(), "unsplit", "whether each document is one sentence");
  private final StringArrayParam typeRules =
      new StringArrayParam(
          this,
          "typeRules",
          "the types that relations hold between, each as RELATION=HEAD,TAIL",
          rules -> Arrays.stream(rules).allMatch(FactExtractor::isTypeRule));

  public FactExtractor() {
    this(Identifiable$.MODULE$.randomUID("factExtractor"));
  }

  public FactExtractor(String uid) {
    super(uid, "facts");
    setDefault(ignoreCase, false);
    setDefault(unsplit, false);
    setDefault(typeRules, new String[0]);
  }

  public static MLReader<FactExtractor> read() {
    return new DefaultParamsReader<>();
  }

  public static FactExtractor load(String path) {
    return read().load(path);
  }

  /** The input column of entities. A document that has any uses only those. */
  public Param<String> entitiesCol() {
    return entitiesCol;
  }

  public String getEntitiesCol() {
    return getOrDefault(entitiesCol);
  }

  public FactExtractor setEntitiesCol(String value) {
    return with(entitiesCol, value);
  }

  /** A table or view of entities to look for: name, and optionally id, type and aliases. */
  public Param<String> namesTable() {
    return namesTable;
  }

  public String getNamesTable() {
    return getOrDefault(namesTable);
  }

  public FactExtractor setNamesTable(String value) {
    return with(namesTable, value);
  }

  /** Whether the names of {@link #namesTable} match in any letter case. */
  public BooleanParam ignoreCase() {
    return ignoreCase;
  }

  public boolean getIgnoreCase() {
    return (boolean) getOrDefault(ignoreCase);
  }

  public FactExtractor setIgnoreCase(boolean value) {
    return with(ignoreCase, value);
  }

  /** The folder of a BERT token classifier that finds the entities. */
  public Param<String> recognizerPath() {
    return recognizerPath;
  }

  public String getRecognizerPath() {
    return getOrDefault(recognizerPath);
  }

  public FactExtractor setRecognizerPath(String value) {
    return with(recognizerPath, value);
  }

  /** Whether to take each document as one sentence. */
  public BooleanParam unsplit() {
    return unsplit;
  }

  public boolean getUnsplit() {
    return (boolean) getOrDefault(unsplit);
  }

  public FactExtractor setUnsplit(boolean value) {
    return with(unsplit, value);
  }

  /** Rules such as "founded=PER,ORG", which replace the types that training saw. */
  public StringArrayParam typeRules() {
    return typeRules;
  }

  public String[] getTypeRules() {
    return getOrDefault(typeRules).clone();
  }

  public FactExtractor setTypeRules(String[] value) {
    return with(typeRules, value.clone());
  }

  @Override
  public StructType transformSchema(StructType schema) {
    checkEngineParams();
    checkNotBoth(namesTable, recognizerPath);
    inputColumns(schema);
    StructType withFacts = Columns.append(schema, "outputCol", getOutputCol(), FactRows.FACTS);
    return Columns.append(withFacts, "errorCol", getErrorCol(), DataTypes.StringType);
  }

  @Override
  public Dataset<Row> transform(Dataset<?> dataset) {
    StructType output = transformSchema(dataset.schema());
    ShippedEngine engine = shipEngine(dataset.sparkSession());
    ShippedFinder finder = shipFinder(dataset.sparkSession(), engine.placement());
    return dataset
        .select(inputColumns(dataset.schema()))
        .mapPartitions(
            new DocumentFacts(engine, finder, getUnsplit(), List.of(getTypeRules())),
            Encoders.row(output));
  }

  private static boolean isTypeRule(String rule) {
    try {
      TypeRule.parse(rule);
      return true;
    } catch (RelataException.InvalidInput malformed) {
      return false;
    }
  }

  /** The user's columns, and then two that stand where the results will. */
  private Column[] inputColumns(StructType schema) {
    Column text = Columns.text(schema, "textCol", getTextCol());
    Column entities =
        isSet(entitiesCol) ? Columns.entities(schema, "entitiesCol", getEntitiesCol()) : lit(null);
    return new Column[] {col("*"), text.as(getOutputCol()), entities.as(getErrorCol())};
  }

  private ShippedFinder shipFinder(SparkSession spark, Placement placement) {
    if (isSet(recognizerPath)) {
      Shipment shipment = Shipment.send(spark, getRecognizerPath());
      return ShippedFinder.ofRecognizer(shipment, placement);
    }
    return isSet(namesTable) ? NameTable.send(spark, getNamesTable(), getIgnoreCase()) : null;
  }
}
