package relata;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;

/**
 * Owns a native object such as an engine, and keeps it open for as long as any call is using it.
 */
final class Handle {
  static final Cleaner CLEANER = Cleaner.create();

  private final String noun;
  private final long address;
  private final Cleaner.Cleanable cleanable;
  private final ReadWriteLock inUse = new ReentrantReadWriteLock();
  private volatile boolean closed;

  private Handle(String noun, byte[] reply, LongConsumer free) {
    long owned = new Reply(reply).takeLong();
    this.noun = noun;
    address = owned;
    cleanable = CLEANER.register(this, () -> free.accept(owned));
  }

  /** Takes over the engine in the reply to an opening call. */
  static Handle ofEngine(byte[] reply) {
    return new Handle("engine", reply, Native::close);
  }

  /** Takes over the finder in the reply to an opening call. */
  static Handle ofFinder(byte[] reply) {
    return new Handle("finder", reply, Native::freeFinder);
  }

  /** Takes over the knowledge base in the reply to an opening call. */
  static Handle ofKnowledgeBase(byte[] reply) {
    return new Handle("knowledge base", reply, Native::freeKnowledgeBase);
  }

  Reply call(LongFunction<byte[]> method) {
    return new Reply(withAddress(method));
  }

  /**
   * Gives {@code call} the address, which stays valid until it returns. Trying the lock never
   * queues behind a waiting {@link #close}, so a call that needs two handles cannot deadlock.
   */
  byte[] withAddress(LongFunction<byte[]> call) {
    if (!closed && inUse.readLock().tryLock()) {
      try {
        if (!closed) {
          return call.apply(address);
        }
      } finally {
        inUse.readLock().unlock();
        Reference.reachabilityFence(this);
      }
    }
    throw new IllegalStateException("the " + noun + " is closed");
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
