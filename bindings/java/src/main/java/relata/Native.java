package relata;

import java.nio.charset.StandardCharsets;

/** The functions of src/main/c. They take a {@link Request}'s bytes, and give a {@link Reply}'s. */
final class Native {
  static {
    NativeLoader.load();
  }

  static volatile System.Logger logger;

  private Native() {}

  /** Called from C, with a RelataLogLevel and UTF-8. */
  private static void log(int level, byte[] message) {
    System.Logger current = logger;
    if (current != null) {
      current.log(
          switch (level) {
            case 1 -> System.Logger.Level.ERROR;
            case 2 -> System.Logger.Level.WARNING;
            default -> System.Logger.Level.INFO;
          },
          new String(message, StandardCharsets.UTF_8));
    }
  }

  static synchronized native void setLogging(boolean on);

  static native String version();

  static native byte[] setThreads(int count);

  static native long newCancel();

  static native void raiseCancel(long cancel);

  static native void freeCancel(long cancel);

  static native byte[] open(byte[] request);

  static native void close(long engine);

  static native byte[] info(long engine);

  static native byte[] score(long engine, byte[] request, long cancel);

  static native byte[] scoreSkippingBad(long engine, byte[] request, long cancel);

  static native byte[] cascade(long index, long model, float sure);

  static native byte[] withThreshold(long engine, float threshold);

  static native byte[] withPrecision(long engine, float precision);

  static native byte[] withRelations(long engine, byte[] request);

  static native byte[] withNeighbourTexts(long engine);

  static native byte[] describe(long engine, byte[] request);

  static native byte[] encode(long engine, byte[] request, long cancel);

  static native byte[] cosines(long engine, byte[] request, float[][] vectors, long cancel);

  static native byte[] fuse(long engine, byte[] request, float[][] vectors, long cancel);

  static native byte[] openIndex(byte[] request);

  static native byte[] indexInMemory(byte[] request);

  static native byte[] indexInfo(long engine);

  static native byte[] refresh(long engine);

  static native byte[] snapshot(long engine, byte[] request);

  static native byte[] add(long engine, byte[] request);

  static native byte[] relabel(long engine, byte[] request);

  static native byte[] delete(long engine, byte[] request);

  static native byte[] fitThresholds(long engine, byte[] request, long cancel);

  static native byte[] finderFromNames(byte[] request);

  static native byte[] finderFromNameRows(byte[] request);

  static native byte[] openRecognizer(byte[] request);

  static native void freeFinder(long finder);

  static native byte[] openKnowledgeBase(long finder, byte[] request);

  static native byte[] knowledgeBaseFromTriples(long finder, byte[] request);

  static native byte[] finderFromKnowledgeBase(long known, boolean ignoreCase);

  static native void freeKnowledgeBase(long known);

  static native byte[] extract(long engine, long finder, long known, byte[] request, long cancel);

  static native byte[] train(byte[] request, Progress.Listener listener, long cancel);

  static native byte[] evaluate(long engine, long finder, byte[] request, long cancel);

  static native byte[] convertSpans(byte[] request);

  static native byte[] defaultId(byte[] request);

  static native byte[] parseTypeRule(byte[] request);
}
