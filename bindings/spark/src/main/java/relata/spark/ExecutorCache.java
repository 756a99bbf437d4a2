package relata.spark;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The engines and finders that this process has open, which all of its tasks share. */
final class ExecutorCache {
  private static final Logger LOG = LoggerFactory.getLogger(ExecutorCache.class);

  /** Enough for a pipeline's stages, while a program that names ever new paths fills no memory. */
  private static final int MAX_IDLE = 4;

  /** From the least recently borrowed. */
  private static final List<Entry> ENTRIES = new ArrayList<>();

  private ExecutorCache() {}

  /** What stays the same when an index grows or a model is trained again. */
  record Slot<T extends AutoCloseable>(Class<T> type, String name, Object options) {}

  private static final class Entry {
    final Slot<?> slot;
    final String version;
    final AutoCloseable value;
    int borrowers;

    Entry(Slot<?> slot, String version, AutoCloseable value) {
      this.slot = slot;
      this.version = version;
      this.value = value;
    }
  }

  /** Lends a value until the task ends. It then stays open, until others take its place. */
  static synchronized <T extends AutoCloseable> T borrow(
      TaskContext task, Slot<T> slot, String version, Supplier<T> open) {
    Entry wanted =
        ENTRIES.stream()
            .filter(entry -> entry.slot.equals(slot) && entry.version.equals(version))
            .findAny()
            .orElse(null);
    if (wanted == null) {
      makeRoomFor(slot);
      wanted = new Entry(slot, version, open.get());
      LOG.info("Opened {}", slot.name());
    }
    ENTRIES.remove(wanted);
    ENTRIES.add(wanted);
    wanted.borrowers++;
    Entry borrowed = wanted;
    task.addTaskCompletionListener((TaskCompletionListener) ended -> giveBack(borrowed));
    return slot.type().cast(wanted.value);
  }

  /**
   * Closes the slot's other versions, and then the oldest idle values, as far as no task has them.
   */
  private static void makeRoomFor(Slot<?> slot) {
    idle().stream().filter(entry -> entry.slot.equals(slot)).forEach(ExecutorCache::close);
    List<Entry> idle = idle();
    idle.stream().limit(Math.max(0, idle.size() - MAX_IDLE)).forEach(ExecutorCache::close);
  }

  private static List<Entry> idle() {
    return ENTRIES.stream().filter(entry -> entry.borrowers == 0).toList();
  }

  private static synchronized void giveBack(Entry entry) {
    entry.borrowers--;
  }

  private static void close(Entry entry) {
    ENTRIES.remove(entry);
    try {
      entry.value.close();
    } catch (Exception cause) {
      throw new IllegalStateException("cannot close " + entry.slot.name(), cause);
    }
    LOG.info("Closed {}", entry.slot.name());
  }
}
