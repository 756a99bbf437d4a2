package relata;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The engine that learns by storing examples. Each write is one transaction, which counts in every
 * query once it returns, and gives each item's id.
 */
public final class Index extends Engine {
  private Index(Handle handle) {
    super(handle);
  }

  /** Opens a file as its one writer, and creates it if it is missing. */
  public static Index openWritable(Path path) {
    return openWritable(path, IndexOptions.DEFAULTS);
  }

  /** Opens a file as its one writer, and creates it with {@code options} if it is missing. */
  public static Index openWritable(Path path, IndexOptions options) {
    return new Index(
        Handle.ofEngine(Native.openIndex(new Request().putPath(path).putOptions(options).bytes())));
  }

  /** Opens a file for reading, beside its writer if it has one. */
  public static Index open(Path path) {
    Index index = new Index(openHandle(path, OpenOptions.DEFAULTS));
    if (!index.info().hasIndex()) {
      index.close();
      throw RelataException.of(Status.UNSUPPORTED, path + " is a model, not an index");
    }
    return index;
  }

  /** An empty index that lasts until it is closed. */
  public static Index inMemory() {
    return inMemory(IndexOptions.DEFAULTS);
  }

  /** An empty index with these options that lasts until it is closed. */
  public static Index inMemory(IndexOptions options) {
    return new Index(
        Handle.ofEngine(Native.indexInMemory(new Request().putOptions(options).bytes())));
  }

  /** As {@link #cascade(Engine, float)}, where the index answers from a score of 0.95. */
  public Index cascade(Engine model) {
    return cascade(model, 0);
  }

  /**
   * Both engines as one: this index answers where its best score is at least {@code sure}, or 0.95
   * if that is 0, and {@code model} answers the rest. The cascade shares them. Close all three, in
   * any order.
   */
  public Index cascade(Engine model, float sure) {
    byte[] reply =
        handle.withAddress(
            index -> model.handle.withAddress(other -> Native.cascade(index, other, sure)));
    return new Index(Handle.ofEngine(reply));
  }

  @Override
  public Index withThreshold(float threshold) {
    return new Index(thresholdHandle(threshold));
  }

  @Override
  public Index withPrecision(float precision) {
    return new Index(precisionHandle(precision));
  }

  @Override
  public Index withNeighbourTexts() {
    return new Index(neighbourTextsHandle());
  }

  @Override
  public Index withRelations(List<String> relations) {
    return new Index(relationsHandle(relations));
  }

  /**
   * Fits and stores thresholds. The examples must not be in the index, and must hold 20 facts or
   * more. One bad example fails the call.
   */
  public void fitThresholds(List<Example> examples) {
    fitThresholds(examples, Cancellation.NONE);
  }

  /** As {@link #fitThresholds(List)}, until it is cancelled. */
  public void fitThresholds(List<Example> examples, Cancellation cancellation) {
    Request request = new Request().putList(examples, Request::putExample).throwIfFaulty("example");
    call(Native::fitThresholds, request, cancellation);
  }

  /** Stores examples. Each replaces the one that had its id. */
  public List<Result<String>> add(List<Example> examples) {
    return write(Native::add, new Request().putList(examples, Request::putExample));
  }

  /** Gives examples new labels. The results are in the map's order. */
  public List<Result<String>> relabel(Map<String, String> labelsById) {
    Map<String, String> batch = new LinkedHashMap<>(labelsById);
    return write(
        Native::relabel,
        new Request()
            .putInt(batch.size())
            .putItems(batch.keySet(), Request::putText)
            .putItems(batch.values(), Request::putText));
  }

  /** Deletes the examples with these ids. */
  public List<Result<String>> delete(List<String> ids) {
    return write(Native::delete, new Request().putList(ids, Request::putText));
  }

  /** Catches up with the file's writer, and says whether there was anything new. */
  public boolean refresh() {
    return handle.call(Native::refresh).takeBoolean();
  }

  /**
   * Copies the index's file to {@code path}, replacing any file there. It is safe beside any
   * writer.
   */
  public void snapshot(Path path) {
    handle.call(engine -> Native.snapshot(engine, new Request().putPath(path).bytes()));
  }

  /** What it holds now. */
  public IndexInfo indexInfo() {
    return handle.call(Native::indexInfo).takeIndexInfo();
  }

  private interface WriteMethod {
    byte[] call(long engine, byte[] request);
  }

  private List<Result<String>> write(WriteMethod method, Request request) {
    return handle.call(engine -> method.call(engine, request.bytes())).takeWrites(request);
  }
}
