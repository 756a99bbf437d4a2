package relata;

import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongFunction;

/**
 * Facts that are already known, by which {@link Engine#extract} tells them from new ones. Threads
 * may share one. After {@link #close}, calls that use it throw {@link IllegalStateException}.
 */
public final class KnowledgeBase implements AutoCloseable {
  private final Handle handle;

  /**
   * One known fact.
   *
   * @param head the subject's name or id
   * @param relation the relation
   * @param tail the object's name or id
   */
  public record Triple(String head, String relation, String tail) {
    /** Refuses null. */
    public Triple {
      Objects.requireNonNull(head, "head");
      Objects.requireNonNull(relation, "relation");
      Objects.requireNonNull(tail, "tail");
    }
  }

  private KnowledgeBase(Optional<Finder> names, LongFunction<byte[]> open) {
    handle = Handle.ofKnowledgeBase(Finder.withAddress(names, open));
  }

  /** Reads a file, as the command's {@code --kb} does. */
  public static KnowledgeBase open(Path path) {
    return open(path, Optional.empty());
  }

  /**
   * As {@link #open(Path)}, where {@code names} is the name list that will find the mentions. A
   * fact may call one of its entities by the id or by any name.
   */
  public static KnowledgeBase open(Path path, Finder names) {
    return open(path, Optional.of(names));
  }

  private static KnowledgeBase open(Path path, Optional<Finder> names) {
    byte[] request = new Request().putPath(path).bytes();
    return new KnowledgeBase(names, finder -> Native.openKnowledgeBase(finder, request));
  }

  /** As {@link #open(Path)}, for triples in memory. */
  public static KnowledgeBase of(List<Triple> triples) {
    return of(triples, Optional.empty());
  }

  /** As {@link #open(Path, Finder)}, for triples in memory. */
  public static KnowledgeBase of(List<Triple> triples, Finder names) {
    return of(triples, Optional.of(names));
  }

  private static KnowledgeBase of(List<Triple> triples, Optional<Finder> names) {
    byte[] request =
        new Request().putList(triples, KnowledgeBase::put).throwIfFaulty("triple").bytes();
    return new KnowledgeBase(names, finder -> Native.knowledgeBaseFromTriples(finder, request));
  }

  private static void put(Request request, Triple triple) {
    request.putText(triple.head()).putText(triple.relation()).putText(triple.tail());
  }

  /** Finds its entities by their names. Close both, in any order. */
  public Finder finder() {
    return new Finder(handle.withAddress(known -> Native.finderFromKnowledgeBase(known, false)));
  }

  /** As {@link #finder}, in any letter case. */
  public Finder finderIgnoringCase() {
    return new Finder(handle.withAddress(known -> Native.finderFromKnowledgeBase(known, true)));
  }

  /** Waits for the calls in flight, then frees it. Closing again does nothing. */
  @Override
  public void close() {
    handle.close();
  }

  /** Gives {@code call} the knowledge base's address, or C's null if there is none. */
  static byte[] withAddress(Optional<KnowledgeBase> known, LongFunction<byte[]> call) {
    return known.isPresent() ? known.get().handle.withAddress(call) : call.apply(0);
  }
}
