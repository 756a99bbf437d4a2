package relata;

import java.lang.ref.Reference;
import java.util.function.LongFunction;

/** Stops the calls that it is passed to, from any thread. It is never reset. */
public final class Cancellation {
  /** For calls that were given none. Its address is C's null. */
  static final Cancellation NONE = new Cancellation(0);

  private final long address;

  /** One that is not yet cancelled. */
  public Cancellation() {
    long flag = Native.newCancel();
    address = flag;
    Handle.CLEANER.register(this, () -> Native.freeCancel(flag));
  }

  private Cancellation(long address) {
    this.address = address;
  }

  /** Makes every call that was given this end soon with {@link RelataException.Cancelled}. */
  public void cancel() {
    try {
      Native.raiseCancel(address);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /** Gives {@code call} the native flag, which is not freed until it returns. */
  byte[] withAddress(LongFunction<byte[]> call) {
    try {
      return call.apply(address);
    } finally {
      Reference.reachabilityFence(this);
    }
  }
}
