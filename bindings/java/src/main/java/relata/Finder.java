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

  private Finder(byte[] reply) {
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

  /** Opens the folder of a BERT token classifier on the best device. */
  public static Finder openRecognizer(Path path) {
    return openRecognizer(path, OpenOptions.DEFAULTS);
  }

  /** Opens the folder of a BERT token classifier. Of {@code options}, only the device counts. */
  public static Finder openRecognizer(Path path, OpenOptions options) {
    return new Finder(
        Native.openRecognizer(new Request().putPath(path).putOptions(options).bytes()));
  }

  /** Waits for the calls in flight, then frees the finder. Closing again does nothing. */
  @Override
  public void close() {
    handle.close();
  }

  /** Lends the finder's address, or C's null if there is none, until {@code call} returns. */
  static byte[] lend(Optional<Finder> finder, LongFunction<byte[]> call) {
    return finder.isPresent() ? finder.get().handle.lend(call) : call.apply(0);
  }
}
