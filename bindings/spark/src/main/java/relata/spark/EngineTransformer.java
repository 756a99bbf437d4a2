package relata.spark;

import java.util.List;
import java.util.Locale;
import org.apache.spark.ml.Transformer;
import org.apache.spark.ml.param.BooleanParam;
import org.apache.spark.ml.param.DoubleParam;
import org.apache.spark.ml.param.LongParam;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.param.ParamValidators;
import org.apache.spark.ml.param.StringArrayParam;
import org.apache.spark.ml.util.DefaultParamsWritable;
import org.apache.spark.sql.SparkSession;
import relata.Device;

/**
 * The parameters that both transformers have. Saving one stores the engine's path, not the engine.
 *
 * @param <T> the transformer, which each setter returns
 */
public abstract sealed class EngineTransformer<T extends EngineTransformer<T>> extends Transformer
    implements DefaultParamsWritable permits BagScorer, FactExtractor {
  private static final long serialVersionUID = 1;

  private final String uid;
  private final Param<String> enginePath;
  private final Param<String> device;
  private final LongParam memoryBudget;
  private final BooleanParam int8;
  private final BooleanParam f32;
  private final BooleanParam paperScores;
  private final DoubleParam threshold;
  private final DoubleParam minPrecision;
  private final StringArrayParam relations;
  private final Param<String> textCol;
  private final Param<String> outputCol;
  private final Param<String> errorCol;

  EngineTransformer(String uid, String defaultOutputCol) {
    this.uid = uid;
    enginePath = new Param<>(uid, "enginePath", "a model folder or an index file");
    device =
        new Param<>(
            uid,
            "device",
            "auto (the task's GPU if Spark gave it one, else the CPU), cpu or cuda",
            ParamValidators.inArray(List.of("auto", "cpu", "cuda")));
    memoryBudget =
        new LongParam(
            uid,
            "memoryBudget",
            "the most bytes of a model's activations on one executor; 0 sets no budget",
            ParamValidators.gtEq(0));
    int8 = new BooleanParam(uid, "int8", "on the CPU, a model multiplies in 8 bits");
    f32 = new BooleanParam(uid, "f32", "on the CPU, a model multiplies in f32");
    paperScores = new BooleanParam(uid, "paperScores", "a model scores a bag by its tree alone");
    threshold = share("threshold", "accepts every relation from this score");
    minPrecision = share("minPrecision", "accepts each relation where it had this precision");
    relations = new StringArrayParam(this, "relations", "accepts only these relations");
    textCol = new Param<>(uid, "textCol", "the input column of text");
    outputCol = new Param<>(uid, "outputCol", "the output column of results");
    errorCol = new Param<>(uid, "errorCol", "the output column that says why a row failed");
    setDefault(device, "auto");
    setDefault(memoryBudget, 0L);
    setDefault(int8, false);
    setDefault(f32, false);
    setDefault(paperScores, false);
    setDefault(textCol, "text");
    setDefault(outputCol, defaultOutputCol);
    setDefault(errorCol, "error");
  }

  private DoubleParam share(String name, String doc) {
    return new DoubleParam(uid, name, doc, ParamValidators.inRange(0, 1, false, true));
  }

  @Override
  public String uid() {
    return uid;
  }

  @Override
  public T copy(ParamMap extra) {
    return defaultCopy(extra);
  }

  /**
   * A model folder or an index file, on any file system that the driver can read, or "english" for
   * the ready model. Required.
   */
  public Param<String> enginePath() {
    return enginePath;
  }

  public String getEnginePath() {
    return getOrDefault(enginePath);
  }

  public T setEnginePath(String value) {
    return with(enginePath, value);
  }

  /** "auto" takes the GPU that Spark gave the task, or else the CPU; "cpu" and "cuda" insist. */
  public Param<String> device() {
    return device;
  }

  public String getDevice() {
    return getOrDefault(device);
  }

  public T setDevice(String value) {
    return with(device, value);
  }

  /** The most bytes of a model's activations on one executor. 0, the default, sets no budget. */
  public LongParam memoryBudget() {
    return memoryBudget;
  }

  public long getMemoryBudget() {
    return (long) getOrDefault(memoryBudget);
  }

  public T setMemoryBudget(long value) {
    return with(memoryBudget, value);
  }

  /** On the CPU, a model multiplies in 8 bits even if it did not pass its int8 check. */
  public BooleanParam int8() {
    return int8;
  }

  public boolean getInt8() {
    return (boolean) getOrDefault(int8);
  }

  public T setInt8(boolean value) {
    return with(int8, value);
  }

  /** On the CPU, a model multiplies in f32 even if it passed its int8 check. */
  public BooleanParam f32() {
    return f32;
  }

  public boolean getF32() {
    return (boolean) getOrDefault(f32);
  }

  public T setF32(boolean value) {
    return with(f32, value);
  }

  /** A model scores a bag by the root of its tree alone, as the paper does. Off by default. */
  public BooleanParam paperScores() {
    return paperScores;
  }

  public boolean getPaperScores() {
    return (boolean) getOrDefault(paperScores);
  }

  public T setPaperScores(boolean value) {
    return with(paperScores, value);
  }

  /** Accepts every relation from this score, in place of the engine's fitted thresholds. */
  public DoubleParam threshold() {
    return threshold;
  }

  public double getThreshold() {
    return (double) getOrDefault(threshold);
  }

  public T setThreshold(double value) {
    return with(threshold, value);
  }

  /** Accepts each relation from the score at which it had this precision on validation data. */
  public DoubleParam minPrecision() {
    return minPrecision;
  }

  public double getMinPrecision() {
    return (double) getOrDefault(minPrecision);
  }

  public T setMinPrecision(double value) {
    return with(minPrecision, value);
  }

  /** Accepts only these relations. */
  public StringArrayParam relations() {
    return relations;
  }

  public String[] getRelations() {
    return getOrDefault(relations);
  }

  public T setRelations(String... value) {
    return with(relations, value.clone());
  }

  /** The input column of text, "text" by default. */
  public Param<String> textCol() {
    return textCol;
  }

  public String getTextCol() {
    return getOrDefault(textCol);
  }

  public T setTextCol(String value) {
    return with(textCol, value);
  }

  /** The output column of results. */
  public Param<String> outputCol() {
    return outputCol;
  }

  public String getOutputCol() {
    return getOrDefault(outputCol);
  }

  public T setOutputCol(String value) {
    return with(outputCol, value);
  }

  /** The output column that says why a row failed, "error" by default. */
  public Param<String> errorCol() {
    return errorCol;
  }

  public String getErrorCol() {
    return getOrDefault(errorCol);
  }

  public T setErrorCol(String value) {
    return with(errorCol, value);
  }

  @SuppressWarnings("unchecked") // Each permitted subclass is its own T.
  <V> T with(Param<V> param, V value) {
    set(param, value);
    return (T) this;
  }

  void checkEngineParams() {
    if (!isSet(enginePath)) {
      throw new IllegalArgumentException("set enginePath to a model folder or an index file");
    }
    checkNotBoth(threshold, minPrecision);
  }

  void checkNotBoth(Param<?> one, Param<?> other) {
    if (isSet(one) && isSet(other)) {
      throw new IllegalArgumentException("set only one of " + one.name() + " and " + other.name());
    }
  }

  ShippedEngine shipEngine(SparkSession spark) {
    return new ShippedEngine(
        Shipment.send(spark, getEnginePath()),
        new Placement(
            Device.valueOf(getDevice().toUpperCase(Locale.ROOT)),
            getMemoryBudget(),
            getInt8(),
            getF32(),
            getPaperScores()),
        isSet(threshold) ? (float) getThreshold() : null,
        isSet(minPrecision) ? (float) getMinPrecision() : null,
        isSet(relations) ? List.of(getRelations()) : null);
  }
}
