package relata;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;

/**
 * Finds entities in raw text, for {@link Engine#extract}. Threads may share one. After {@link
 * #close}, calls that use it throw {@link IllegalStateException}.
 */
public final class Finder implements AutoCloseable {
  private final Handle handle;

  Finder(byte[] reply) {
    handle = Handle.ofFinder(reply);
  }

  /** Finds names as whole words, the longest first. */
  public static Finder ofNames(List<Name> names) {
    return ofNames(names, false);
  }

  /** As {@link #ofNames(List)}, in any letter case. */
  public static Finder ofNamesIgnoringCase(List<Name> names) {
    return ofNames(names, true);
  }

  private static Finder ofNames(List<Name> names, boolean ignoreCase) {
    Request request = new Request().putBoolean(ignoreCase).putList(names, Request::putName);
    return new Finder(Native.finderFromNames(request.throwIfFaulty("name").bytes()));
  }

  /**
   * As {@link #ofNames(List)}, for a name list. Rows with the same id are one entity: it has the
   * names of them all, and the type that any of them gives.
   */
  public static Finder ofNameRows(List<NameRow> rows) {
    return ofNameRows(rows, false);
  }

  /** As {@link #ofNameRows(List)}, in any letter case. */
  public static Finder ofNameRowsIgnoringCase(List<NameRow> rows) {
    return ofNameRows(rows, true);
  }

  private static Finder ofNameRows(List<NameRow> rows, boolean ignoreCase) {
    Request request = new Request().putBoolean(ignoreCase).putList(rows, Request::putNameRow);
    return new Finder(Native.finderFromNameRows(request.throwIfFaulty("row").bytes()));
  }

  /** Opens the folder of a BERT token classifier on the best device. */
  public static Finder openRecognizer(Path path) {
    return openRecognizer(path, OpenOptions.DEFAULTS);
  }

  /**
   * Opens the folder of a BERT token classifier, or a joint model such as {@code english}. Of
   * {@code options}, only the device, {@code int8} and {@code f32} count.
   */
  public static Finder openRecognizer(Path path, OpenOptions options) {
    return new Finder(
        ReadyModel.at(
            path,
            found ->
                Native.openRecognizer(new Request().putPath(found).putOptions(options).bytes())));
  }

  /** Waits for the calls in flight, then frees the finder. Closing again does nothing. */
  @Override
  public void close() {
    handle.close();
  }

  /** Gives {@code call} the finder's address, or C's null if there is none. */
  static byte[] withAddress(Optional<Finder> finder, LongFunction<byte[]> call) {
    return finder.isPresent() ? finder.get().handle.withAddress(call) : call.apply(0);
  }
}
