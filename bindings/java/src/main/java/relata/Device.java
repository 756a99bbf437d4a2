package relata;

/** Where a model runs. */
public enum Device {
  // In the order of RelataDevice.

  /** The first GPU if it can run the model, and otherwise the CPU. */
  AUTO,
  /** The CPU. */
  CPU,
  /** A GPU, or an exception. */
  CUDA
}
