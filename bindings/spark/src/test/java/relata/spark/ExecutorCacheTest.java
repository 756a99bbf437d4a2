package relata.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskContext$;
import org.junit.jupiter.api.Test;
import scala.Option;

class ExecutorCacheTest {
  private final List<String> closed = new ArrayList<>();

  /** Gives the task, which is still running. */
  private TaskContext borrow(String name, String version) {
    TaskContext task = TaskContext$.MODULE$.empty();
    var slot = new ExecutorCache.Slot<>(AutoCloseable.class, name, this);
    ExecutorCache.borrow(task, slot, version, () -> () -> closed.add(name + version));
    return task;
  }

  private void use(String name, String version) {
    borrow(name, version).markTaskCompleted(Option.empty());
  }

  @Test
  void earlierVersionsAndTheOldestIdleValuesAreClosed() {
    TaskContext running = borrow("held", "1");
    use("a", "1");
    use("a", "2");
    assertEquals(List.of("a1"), closed);

    List.of("b", "c", "d", "a", "e", "f").forEach(name -> use(name, "2"));
    assertEquals(List.of("a1", "b2"), closed);
    running.markTaskCompleted(Option.empty());
  }
}
