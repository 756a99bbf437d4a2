package relata.spark;

import java.io.Serializable;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;
import relata.Engine;

/**
 * All that a task needs to reach an engine.
 *
 * @param threshold null if it is not set
 * @param minPrecision null if it is not set
 * @param relations null if it is not set
 */
record ShippedEngine(
    Shipment shipment,
    Placement placement,
    Float threshold,
    Float minPrecision,
    List<String> relations)
    implements Serializable {
  /** One task's way to the engine. A task that never asks for it opens nothing. */
  final class ForTask {
    private final TaskContext task = TaskContext.get();
    private Engine engine;

    /** Ask again for each batch, so that the thread pool follows the running tasks. */
    Engine get() {
      TaskCores.claim(task);
      if (engine == null) {
        engine = accepting(placement.borrow(task, shipment, Engine.class, Engine::open));
      }
      return engine;
    }

    private Engine accepting(Engine shared) {
      Engine kept = relations == null ? shared : forThisTask(shared.withRelations(relations));
      if (threshold == null && minPrecision == null) {
        return kept;
      }
      return forThisTask(
          threshold != null ? kept.withThreshold(threshold) : kept.withPrecision(minPrecision));
    }

    private Engine forThisTask(Engine own) {
      task.addTaskCompletionListener((TaskCompletionListener) ended -> own.close());
      return own;
    }
  }

  ForTask forTask() {
    return new ForTask();
  }
}
