package relata;

import java.util.Objects;

/**
 * How to open a model. Start from {@link #DEFAULTS}.
 *
 * @param device where it runs
 * @param gpu with {@link Device#CUDA}, which GPU, from 0
 * @param memoryBudget the most bytes of activations at one time; 0 sets no budget
 * @param maxCalls the most calls running or waiting, after which one is {@link Status#BUSY}; 0 for
 *     the default
 * @param int8 on the CPU, multiply in 8 bits, even if the model did not pass its int8 check
 * @param paperScores score a bag by the root of its tree alone, as the HFMRE paper does
 * @param f32 on the CPU, multiply in f32, even if the model passed that check
 */
public record OpenOptions(
    Device device,
    int gpu,
    long memoryBudget,
    int maxCalls,
    boolean int8,
    boolean paperScores,
    boolean f32) {
  /** The best device, and no budget. */
  public static final OpenOptions DEFAULTS = new OpenOptions(Device.AUTO, 0, 0, 0, false);

  /** Refuses null and negative numbers. */
  public OpenOptions {
    Objects.requireNonNull(device, "device");
    if (gpu < 0 || memoryBudget < 0 || maxCalls < 0) {
      throw new IllegalArgumentException("an option is negative");
    }
  }

  /** Options without {@link #paperScores}. */
  public OpenOptions(Device device, int gpu, long memoryBudget, int maxCalls, boolean int8) {
    this(device, gpu, memoryBudget, maxCalls, int8, false);
  }

  /** Options without {@link #f32}. */
  public OpenOptions(
      Device device, int gpu, long memoryBudget, int maxCalls, boolean int8, boolean paperScores) {
    this(device, gpu, memoryBudget, maxCalls, int8, paperScores, false);
  }

  /** A copy with another {@link #device}. */
  public OpenOptions withDevice(Device device) {
    return new OpenOptions(device, gpu, memoryBudget, maxCalls, int8, paperScores, f32);
  }

  /** A copy with another {@link #gpu}. */
  public OpenOptions withGpu(int gpu) {
    return new OpenOptions(device, gpu, memoryBudget, maxCalls, int8, paperScores, f32);
  }

  /** A copy with another {@link #memoryBudget}. */
  public OpenOptions withMemoryBudget(long memoryBudget) {
    return new OpenOptions(device, gpu, memoryBudget, maxCalls, int8, paperScores, f32);
  }

  /** A copy with another {@link #maxCalls}. */
  public OpenOptions withMaxCalls(int maxCalls) {
    return new OpenOptions(device, gpu, memoryBudget, maxCalls, int8, paperScores, f32);
  }

  /** A copy with another {@link #int8}. */
  public OpenOptions withInt8(boolean int8) {
    return new OpenOptions(device, gpu, memoryBudget, maxCalls, int8, paperScores, f32);
  }

  /** A copy with another {@link #f32}. */
  public OpenOptions withF32(boolean f32) {
    return new OpenOptions(device, gpu, memoryBudget, maxCalls, int8, paperScores, f32);
  }

  /** A copy with another {@link #paperScores}. */
  public OpenOptions withPaperScores(boolean paperScores) {
    return new OpenOptions(device, gpu, memoryBudget, maxCalls, int8, paperScores, f32);
  }
}
