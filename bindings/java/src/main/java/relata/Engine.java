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

  /**
   * Opens a model folder, or an index file for reading. {@code Path.of("english")} opens the ready
   * model from relata-english.jar, unless a file or folder has that name.
   */
  public static Engine open(Path path, OpenOptions options) {
    return new Engine(ReadyModel.at(path, found -> openHandle(found, options)));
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
    List<List<Instance>> batch = copyOf(bags);
    Request request = new Request().putBagSizes(batch);
    request.putItems(batch, Request::putBag);
    return call(Native::score, request, cancellation).takePredictions(request);
  }

  /**
   * As {@link #scoreBags(List)}, but a bad sentence is skipped, and the rest of its bag is scored.
   */
  public List<SalvagedBag> scoreBagsSkippingBad(List<? extends List<Instance>> bags) {
    return scoreBagsSkippingBad(bags, Cancellation.NONE);
  }

  /** As {@link #scoreBagsSkippingBad(List)}, until it is cancelled. */
  public List<SalvagedBag> scoreBagsSkippingBad(
      List<? extends List<Instance>> bags, Cancellation cancellation) {
    List<List<Instance>> batch = copyOf(bags);
    Request request = new Request().putBagSizes(batch);
    // Each sentence is an item, since each may have an error of its own.
    request.putItems(batch.stream().flatMap(List::stream).toList(), Request::putInstance);
    return call(Native::scoreSkippingBad, request, cancellation).takeSalvagedBags(request, batch);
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
            Finder.withAddress(
                options.finder(),
                finder ->
                    KnowledgeBase.withAddress(
                        options.known(),
                        known -> Native.extract(engine, finder, known, bytes, cancel)));
    return call(method, request, cancellation).takeExtraction(request);
  }

  /** Measures it on labelled rows. The figures leave out bad rows, and the report counts them. */
  public Report evaluate(Corpus corpus) {
    return evaluate(corpus, EvaluateOptions.ROWS);
  }

  /** As {@link #evaluate(Corpus)}, with these options. */
  public Report evaluate(Corpus corpus, EvaluateOptions options) {
    return evaluate(corpus, options, Cancellation.NONE);
  }

  /** As {@link #evaluate(Corpus, EvaluateOptions)}, until it is cancelled. */
  public Report evaluate(Corpus corpus, EvaluateOptions options, Cancellation cancellation) {
    Request request = new Request().putBoolean(options.bags()).putBoolean(options.facts());
    corpus.writeTo(request.putPath(options.page().orElse(Path.of(""))));
    CancellableMethod method =
        (engine, bytes, cancel) ->
            Finder.withAddress(
                options.finder(), finder -> Native.evaluate(engine, finder, bytes, cancel));
    return Report.read(replyTo(method, request, cancellation), request);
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

  /**
   * Another handle to this engine, which accepts only these relations. An unknown name is refused.
   * Close each handle, in any order.
   */
  public Engine withRelations(List<String> relations) {
    return new Engine(relationsHandle(relations));
  }

  /**
   * For a folder from {@code relata describe}: another engine, which shares this one's encoder and
   * judges these relations in place of the folder's. Close each engine, in any order.
   */
  public Engine describing(List<Description> descriptions) {
    Request request = new Request().putList(descriptions, Request::putDescription);
    byte[] bytes = request.throwIfFaulty("description").bytes();
    return new Engine(
        Handle.ofEngine(handle.withAddress(engine -> Native.describe(engine, bytes))));
  }

  /**
   * Another handle to this engine, whose evidence has each neighbour's text. Scoring with it reads
   * the index's file. Close each handle, in any order.
   */
  public Engine withNeighbourTexts() {
    return new Engine(neighbourTextsHandle());
  }

  Handle neighbourTextsHandle() {
    return Handle.ofEngine(handle.withAddress(Native::withNeighbourTexts));
  }

  Handle relationsHandle(List<String> relations) {
    Request request = new Request().putList(relations, Request::putText);
    byte[] bytes = request.throwIfFaulty("relation").bytes();
    return Handle.ofEngine(handle.withAddress(engine -> Native.withRelations(engine, bytes)));
  }

  Handle thresholdHandle(float threshold) {
    return Handle.ofEngine(handle.withAddress(engine -> Native.withThreshold(engine, threshold)));
  }

  Handle precisionHandle(float precision) {
    return Handle.ofEngine(handle.withAddress(engine -> Native.withPrecision(engine, precision)));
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
    float[][] values = valuesOf(vectors);
    CancellableMethod method =
        (engine, bytes, cancel) -> Native.cosines(engine, bytes, values, cancel);
    Reply reply = call(method, new Request().putInt(info.vectorWidth()), cancellation);
    float[][] matrix = new float[values.length][];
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
    List<List<SentenceVector>> batch = copyOf(bags);
    List<SentenceVector> vectors = batch.stream().flatMap(List::stream).toList();
    float[][] values = valuesOf(vectors);
    Request request = new Request().putBagSizes(batch).putInt(info.vectorWidth()).putKeys(vectors);
    CancellableMethod method =
        (engine, bytes, cancel) -> Native.fuse(engine, bytes, values, cancel);
    return call(method, request, cancellation).takePredictions(request);
  }

  /**
   * Vectors go beside the request, since copying a large bag's into it would take several times
   * their size of the heap. The library takes their width on trust, so it is checked here.
   */
  private float[][] valuesOf(List<SentenceVector> vectors) {
    float[][] values = vectors.stream().map(SentenceVector::values).toArray(float[][]::new);
    int width = info.vectorWidth();
    for (float[] vector : values) {
      // An index has no width, and refuses the call itself.
      if (width != 0 && vector.length != width) {
        throw RelataException.of(
            Status.INVALID_ARGUMENT,
            "a vector has " + vector.length + " floats; the model's have " + width);
      }
    }
    return values;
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
    return new Reply(replyTo(method, request, cancellation));
  }

  private byte[] replyTo(CancellableMethod method, Request request, Cancellation cancellation) {
    byte[] bytes = request.bytes();
    return handle.withAddress(
        engine -> cancellation.withAddress(cancel -> method.call(engine, bytes, cancel)));
  }

  /** C trusts a request's counts, so they must not come from a list that another thread changes. */
  private static <T> List<List<T>> copyOf(List<? extends List<T>> bags) {
    List<List<T>> copy = new ArrayList<>(bags.size());
    bags.forEach(bag -> copy.add(List.copyOf(bag)));
    return copy;
  }
}
