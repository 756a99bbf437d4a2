package relata;

/** Settings of the whole process. Class loaders share them. */
public final class Relata {
  private Relata() {}

  /** The native library's version, such as "0.1.0". */
  public static String version() {
    return Native.version();
  }

  /** Sizes the one pool of CPU threads that all engines share. 0, the default, is the CPU quota. */
  public static void setThreads(int count) {
    if (count < 0) {
      throw new IllegalArgumentException("the number of threads is negative");
    }
    new Reply(Native.setThreads(count));
  }

  /**
   * Sends log messages to {@code logger}, or nowhere if it is null, which is the default. It may be
   * called on any thread, and must not call relata. While it is set, this class cannot be unloaded.
   */
  public static synchronized void setLogger(System.Logger logger) {
    Native.logger = logger;
    Native.setLogging(logger != null);
  }
}
