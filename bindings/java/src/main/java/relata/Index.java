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
        new Handle(Native.openIndex(new Request().putPath(path).putOptions(options).bytes())));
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
    return new Index(new Handle(Native.indexInMemory(new Request().putOptions(options).bytes())));
  }

  /** Stores examples. Each replaces the one that had its id. */
  public List<Result<String>> add(List<Example> examples) {
    List<Example> batch = List.copyOf(examples);
    return write(
        Native::add, new Request().putInt(batch.size()).putItems(batch, Request::putExample));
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
    List<String> batch = List.copyOf(ids);
    return write(
        Native::delete, new Request().putInt(batch.size()).putItems(batch, Request::putText));
  }

  /** Catches up with the file's writer, and says whether there was anything new. */
  public boolean refresh() {
    return handle.call(Native::refresh).takeBoolean();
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
