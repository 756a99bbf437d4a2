package relata.spark;

import java.io.Serializable;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.BiFunction;
import org.apache.spark.TaskContext;
import org.apache.spark.resource.ResourceInformation;
import relata.Device;
import relata.OpenOptions;
import relata.RelataException;

/** Where and how a task's models run. It never takes a GPU that Spark did not give to the task. */
record Placement(Device device, long memoryBudget, boolean int8, boolean f32, boolean paperScores)
    implements Serializable {
  /** The executor's one copy of a shipped model or index, on this task's device. */
  <T extends AutoCloseable> T borrow(
      TaskContext task, Shipment shipment, Class<T> type, BiFunction<Path, OpenOptions, T> open) {
    OpenOptions options = options(task);
    String where = options.device() == Device.CUDA ? "GPU " + options.gpu() : "the CPU";
    String name = shipment.source() + " on " + where;
    try {
      return ExecutorCache.borrow(
          task,
          new ExecutorCache.Slot<>(type, name, options),
          shipment.digest(),
          () -> shipment.open(path -> open.apply(path, options)));
    } catch (RelataException cause) {
      throw new IllegalStateException("cannot open " + name + ": " + cause.getMessage(), cause);
    }
  }

  private OpenOptions options(TaskContext task) {
    OpenOptions options =
        OpenOptions.DEFAULTS
            .withMemoryBudget(memoryBudget)
            .withInt8(int8)
            .withF32(f32)
            .withPaperScores(paperScores);
    ResourceInformation gpus = task.resourcesJMap().get("gpu");
    if (device != Device.CPU && gpus != null && gpus.addresses().length > 0) {
      // Not AUTO: executors that fell back to the CPU would make scores depend on the partitioning.
      int gpu = cudaOrdinal(gpus.addresses()[0], System.getenv("CUDA_VISIBLE_DEVICES"));
      return options.withDevice(Device.CUDA).withGpu(gpu);
    }
    if (device == Device.CUDA) {
      throw new IllegalStateException(
          "device is cuda, but Spark gave this task no GPU; set spark.task.resource.gpu.amount");
    }
    return options.withDevice(Device.CPU);
  }

  /** CUDA numbers only the visible cards, in the order in which they are listed. */
  static int cudaOrdinal(String address, String visibleDevices) {
    if (visibleDevices != null) {
      int position = Arrays.asList(visibleDevices.strip().split("\\s*,\\s*")).indexOf(address);
      if (position >= 0) {
        return position;
      }
    }
    if (!address.matches("\\d{1,9}")) {
      throw new IllegalStateException(
          "the GPU address " + address + " is neither a number nor in CUDA_VISIBLE_DEVICES");
    }
    return Integer.parseInt(address);
  }
}
