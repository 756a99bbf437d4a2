package relata;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.LongFunction;

/** Owns a native engine, and keeps it open for as long as any call is using it. */
final class Handle {
  static final Cleaner CLEANER = Cleaner.create();

  private final long address;
  private final Cleaner.Cleanable cleanable;
  private final ReadWriteLock inUse = new ReentrantReadWriteLock();
  private volatile boolean closed;

  /** Takes over the engine in the reply to an opening call. */
  Handle(byte[] reply) {
    long engine = new Reply(reply).takeLong();
    address = engine;
    cleanable = CLEANER.register(this, () -> Native.close(engine));
  }

  Reply call(LongFunction<byte[]> method) {
    inUse.readLock().lock();
    try {
      if (closed) {
        throw new IllegalStateException("the engine is closed");
      }
      return new Reply(method.apply(address));
    } finally {
      inUse.readLock().unlock();
      Reference.reachabilityFence(this);
    }
  }

  void close() {
    closed = true;
    inUse.writeLock().lock();
    try {
      cleanable.clean();
    } finally {
      inUse.writeLock().unlock();
    }
  }
}
