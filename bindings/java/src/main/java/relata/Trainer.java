package relata;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * Trains a model. Each setter is the option of {@code relata train} with the same name, and returns
 * this trainer. An option that is not set has the command's default.
 */
public final class Trainer {
  private final Path start;
  private final boolean further;
  private String negative = "";
  private String pooling = "";
  private String markers = "";
  private String aggregator = "";
  private String classifier = "";
  private boolean joint;
  private boolean bags;
  private boolean skipBadRows;
  private int trainEncoder = -1;
  private int epochs;
  private int batch;
  private int window;
  private Device device = Device.AUTO;
  private int gpu;
  private Consumer<Progress> onProgress = progress -> {};

  // Null leaves the library's default.
  private Float rate;
  private Float dropout;
  private Float validation;
  private Float alpha;
  private Long leaves;
  private Long seed;
  private Long checkpointEvery;

  private Trainer(Path start, boolean further) {
    this.start = Objects.requireNonNull(start);
    this.further = further;
  }

  /** Starts from the folder of a pretrained encoder, in Hugging Face's layout. */
  public static Trainer fromEncoder(Path folder) {
    return new Trainer(folder, false);
  }

  /** Trains a model further, on new data or new labels. It may be {@code english}. */
  public static Trainer fromModel(Path folder) {
    return new Trainer(folder, true);
  }

  /** Whether to learn entities and relations together, from whole texts. */
  public Trainer joint(boolean joint) {
    this.joint = joint;
    return this;
  }

  /** Whether to learn from all rows about one entity pair together. */
  public Trainer bags(boolean bags) {
    this.bags = bags;
    return this;
  }

  /** Whether to leave out bad rows. By default they fail the call, before the first step. */
  public Trainer skipBadRows(boolean skip) {
    skipBadRows = skip;
    return this;
  }

  /**
   * Whether further training changes the encoder. By default it does only if the data covers the
   * model's relations.
   */
  public Trainer trainEncoder(boolean change) {
    trainEncoder = change ? 1 : 0;
    return this;
  }

  /** The label that means "no relation". By default a usual one, such as "NA". */
  public Trainer negative(String label) {
    negative = Objects.requireNonNull(label);
    return this;
  }

  /** Passes over the data. */
  public Trainer epochs(int count) {
    epochs = positive(count);
    return this;
  }

  /** Bags in a step, or windows for a joint model. */
  public Trainer batch(int count) {
    batch = positive(count);
    return this;
  }

  /** The most tokens of a sentence, or of a joint model's window. */
  public Trainer window(int tokens) {
    window = positive(tokens);
    return this;
  }

  /** The encoder's peak learning rate. */
  public Trainer rate(float rate) {
    this.rate = rate;
    return this;
  }

  /** The share of activations dropped. */
  public Trainer dropout(float share) {
    dropout = share;
    return this;
  }

  /** The share held out to pick the best epoch. */
  public Trainer validation(float share) {
    validation = share;
    return this;
  }

  /** The same seed gives the same model. */
  public Trainer seed(long seed) {
    this.seed = seed;
    return this;
  }

  /** Which hidden states make a sentence's vector: "entities" or "cls". */
  public Trainer pooling(String word) {
    pooling = Objects.requireNonNull(word);
    return this;
  }

  /** Which tokens mark the entities: "reserved" or "symbols". */
  public Trainer markers(String word) {
    markers = Objects.requireNonNull(word);
    return this;
  }

  /** What turns logits into scores: "queries" or "linear". */
  public Trainer classifier(String word) {
    classifier = Objects.requireNonNull(word);
    return this;
  }

  /** What joins a bag's sentences: "max", or another value of {@code --aggregator}. */
  public Trainer aggregator(String word) {
    aggregator = Objects.requireNonNull(word);
    return this;
  }

  /** With bags, what the lighter node of a merge is scaled by. */
  public Trainer alpha(float alpha) {
    this.alpha = alpha;
    return this;
  }

  /** With bags, the most sentences of a tree. */
  public Trainer leaves(int count) {
    leaves = (long) positive(count);
    return this;
  }

  /** The time between checkpoints, rounded down to seconds. */
  public Trainer checkpointEvery(Duration time) {
    checkpointEvery = Math.max(0, time.toSeconds());
    return this;
  }

  /** Where to train. {@link Device#AUTO}, the default, is the CPU. */
  public Trainer device(Device device) {
    this.device = Objects.requireNonNull(device);
    return this;
  }

  /** With {@link Device#CUDA}, which GPU, from 0. */
  public Trainer gpu(int ordinal) {
    gpu = ordinal;
    return this;
  }

  /**
   * Gives the run's news to {@code listener}, on the thread that called {@link #train}, while the
   * run waits. If it throws, the run is cancelled, and {@code train} throws the same exception.
   */
  public Trainer onProgress(Consumer<Progress> listener) {
    onProgress = Objects.requireNonNull(listener);
    return this;
  }

  /** Trains on {@code corpus}, and writes the model's folder at {@code out}. */
  public Report train(Corpus corpus, Path out) {
    return train(corpus, out, Cancellation.NONE);
  }

  /**
   * As {@link #train(Corpus, Path)}, until it is cancelled. The run then leaves a checkpoint beside
   * {@code out}, from which the same call resumes.
   */
  public Report train(Corpus corpus, Path out, Cancellation cancellation) {
    return ReadyModel.at(start, folder -> trainFrom(folder, corpus, out, cancellation));
  }

  private Report trainFrom(Path folder, Corpus corpus, Path out, Cancellation cancellation) {
    Request request = new Request().putPath(out).putBoolean(further).putPath(folder);
    putOptions(request);
    corpus.writeTo(request);
    var listener = new Progress.Listener(onProgress);
    return Report.read(
        cancellation.withAddress(cancel -> Native.train(request.bytes(), listener, cancel)),
        request);
  }

  private void putOptions(Request request) {
    for (String text : new String[] {negative, pooling, markers, aggregator, classifier}) {
      request.putArgument(text);
    }
    request.putBoolean(joint).putBoolean(bags).putBoolean(skipBadRows).putInt(trainEncoder);
    request.putInt(epochs).putInt(batch).putInt(window).putInt(device.ordinal()).putInt(gpu);
    for (Float number : new Float[] {rate, dropout, validation, alpha}) {
      request.putBoolean(number != null);
      if (number != null) {
        request.putInt(Float.floatToIntBits(number));
      }
    }
    for (Long number : new Long[] {leaves, seed, checkpointEvery}) {
      request.putBoolean(number != null);
      if (number != null) {
        request.putLong(number);
      }
    }
  }

  private static int positive(int count) {
    if (count < 1) {
      throw new IllegalArgumentException("a count must be at least 1, and this one is " + count);
    }
    return count;
  }
}
