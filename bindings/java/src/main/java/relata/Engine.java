package relata;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A model, an index or a cascade, open for scoring and extraction. Share one among threads: their
 * calls to a model are merged into batches. After {@link #close}, calls throw {@link
 * IllegalStateException}.
 */
public sealed class Engine implements AutoCloseable permits Index {
  final Handle handle;
  private final EngineInfo info;

  Engine(Handle handle) {
    this.handle = handle;
    info = handle.call(Native::info).takeEngineInfo();
  }

  /** Opens a model folder on the best device, or an index file for reading. */
  public static Engine open(Path path) {
    return open(path, OpenOptions.DEFAULTS);
  }

  /** Opens a model folder, or an index file for reading. */
  public static Engine open(Path path, OpenOptions options) {
    return new Engine(openHandle(path, options));
  }

  static Handle openHandle(Path path, OpenOptions options) {
    return Handle.ofEngine(Native.open(new Request().putPath(path).putOptions(options).bytes()));
  }

  /** What it is, and where it runs. */
  public EngineInfo info() {
    return info;
  }

  /** The labels that it knows now. */
  public List<String> labels() {
    return call(Native::score, new Request().putBagSizes(List.of()), Cancellation.NONE)
        .takeLabels();
  }

  /** Scores one instance, and throws if it is bad. */
  public Prediction classify(Instance instance) {
    return score(List.of(instance)).get(0).orElseThrow();
  }

  /** Scores each instance alone. */
  public List<Result<Prediction>> score(List<Instance> instances) {
    return score(instances, Cancellation.NONE);
  }

  /** As {@link #score(List)}, until it is cancelled. */
  public List<Result<Prediction>> score(List<Instance> instances, Cancellation cancellation) {
    return scoreBags(instances.stream().map(List::of).toList(), cancellation);
  }

  /** Scores each bag of sentences about one ordered entity pair. A bad sentence fails its bag. */
  public List<Result<Prediction>> scoreBags(List<? extends List<Instance>> bags) {
    return scoreBags(bags, Cancellation.NONE);
  }

  /** As {@link #scoreBags(List)}, until it is cancelled. */
  public List<Result<Prediction>> scoreBags(
      List<? extends List<Instance>> bags, Cancellation cancellation) {
    List<List<Instance>> batch = snapshot(bags);
    Request request = new Request().putBagSizes(batch);
    request.putItems(batch, Request::putBag);
    return call(Native::score, request, cancellation).takePredictions(request);
  }

  /** Finds the facts in documents that bring their own mentions. */
  public Extraction extract(List<Document> documents) {
    return extract(documents, ExtractOptions.DEFAULTS);
  }

  /** Finds the facts in documents. A bad document gets a notice, and the rest are read. */
  public Extraction extract(List<Document> documents, ExtractOptions options) {
    return extract(documents, options, Cancellation.NONE);
  }

  /** As {@link #extract(List, ExtractOptions)}, until it is cancelled. */
  public Extraction extract(
      List<Document> documents, ExtractOptions options, Cancellation cancellation) {
    Request request = new Request().putOptions(options).putList(documents, Request::putDocument);
    CancellableMethod method =
        (engine, bytes, cancel) ->
            Finder.lend(options.finder(), finder -> Native.extract(engine, finder, bytes, cancel));
    return call(method, request, cancellation).takeExtraction(request);
  }

  /**
   * Another handle to this engine, which accepts every relation that scores at least {@code
   * threshold}. Close each handle, in any order.
   */
  public Engine withThreshold(float threshold) {
    return new Engine(thresholdHandle(threshold));
  }

  /**
   * Another handle to this engine, which accepts each relation from the score at which it reached
   * {@code precision} on validation data. It needs fitted thresholds. Close each handle, in any
   * order.
   */
  public Engine withPrecision(float precision) {
    return new Engine(precisionHandle(precision));
  }

  Handle thresholdHandle(float threshold) {
    return Handle.ofEngine(handle.lend(engine -> Native.withThreshold(engine, threshold)));
  }

  Handle precisionHandle(float precision) {
    return Handle.ofEngine(handle.lend(engine -> Native.withPrecision(engine, precision)));
  }

  /** A model's vector for each instance. */
  public List<Result<SentenceVector>> encode(List<Instance> instances) {
    return encode(instances, Cancellation.NONE);
  }

  /** As {@link #encode(List)}, until it is cancelled. */
  public List<Result<SentenceVector>> encode(List<Instance> instances, Cancellation cancellation) {
    Request request = new Request().putList(instances, Request::putInstance);
    return call(Native::encode, request, cancellation).takeVectors(request);
  }

  /** The cosine of every pair of vectors. */
  public float[][] cosines(List<SentenceVector> vectors) {
    return cosines(vectors, Cancellation.NONE);
  }

  /** As {@link #cosines(List)}, until it is cancelled. */
  public float[][] cosines(List<SentenceVector> vectors, Cancellation cancellation) {
    List<SentenceVector> batch = List.copyOf(vectors);
    Request request = new Request().putInt(batch.size()).putVectors(batch, info.vectorWidth());
    Reply reply = call(Native::cosines, request, cancellation);
    float[][] matrix = new float[batch.size()][];
    Arrays.setAll(matrix, row -> reply.takeFloats(matrix.length));
    return matrix;
  }

  /** Fuses and scores each bag of vectors. Keys count only if every vector has one. */
  public List<Result<Prediction>> fuse(List<? extends List<SentenceVector>> bags) {
    return fuse(bags, Cancellation.NONE);
  }

  /** As {@link #fuse(List)}, until it is cancelled. */
  public List<Result<Prediction>> fuse(
      List<? extends List<SentenceVector>> bags, Cancellation cancellation) {
    List<List<SentenceVector>> batch = snapshot(bags);
    List<SentenceVector> vectors = batch.stream().flatMap(List::stream).toList();
    Request request =
        new Request().putBagSizes(batch).putVectors(vectors, info.vectorWidth()).putKeys(vectors);
    return call(Native::fuse, request, cancellation).takePredictions(request);
  }

  /** Waits for the calls in flight, then frees the engine. Closing again does nothing. */
  @Override
  public void close() {
    handle.close();
  }

  interface CancellableMethod {
    byte[] call(long engine, byte[] request, long cancel);
  }

  Reply call(CancellableMethod method, Request request, Cancellation cancellation) {
    byte[] bytes = request.bytes();
    return handle.call(engine -> cancellation.lend(cancel -> method.call(engine, bytes, cancel)));
  }

  /** C trusts a request's counts, so they must not come from a list that another thread changes. */
  private static <T> List<List<T>> snapshot(List<? extends List<T>> bags) {
    List<List<T>> copy = new ArrayList<>(bags.size());
    bags.forEach(bag -> copy.add(List.copyOf(bag)));
    return copy;
  }
}
