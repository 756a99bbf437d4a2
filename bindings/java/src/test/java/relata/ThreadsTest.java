package relata;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static relata.Fixtures.FOUNDED;
import static relata.Fixtures.MODEL;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.function.Executable;

@Timeout(120)
class ThreadsTest {
  /** The JVM raises this stack size to the least that it supports. */
  private static <T> Future<T> onSmallStack(Callable<T> work) {
    var task = new FutureTask<>(work);
    new Thread(null, task, "caller", 128 << 10).start();
    return task;
  }

  @Test
  void threadsOpenScoreAndCloseAndGetTheirOwnErrors() throws Exception {
    Engine engine = Engine.open(MODEL);
    Prediction expected = engine.classify(FOUNDED);
    List<Future<List<Result<Prediction>>>> callers = new ArrayList<>();
    for (int i = 0; i < 200; i++) {
      Instance bad = Fixtures.withTail(FOUNDED.text(), 12, 100 + i);
      callers.add(onSmallStack(() -> engine.score(List.of(bad, FOUNDED))));
    }
    for (int i = 0; i < 200; i++) {
      var results = callers.get(i).get();
      assertTrue(Fixtures.errorOf(results.get(0)).getMessage().contains("12.." + (100 + i)));
      assertEquals(expected, results.get(1).orElseThrow());
    }
    onSmallStack(
            () -> {
              engine.close();
              return null;
            })
        .get();
    assertThrows(IllegalStateException.class, engine::labels);
  }

  @Test
  void closingLetsCallsInFlightFinishAndRefusesLaterOnes() throws Exception {
    Engine engine = Engine.open(MODEL);
    Prediction expected = engine.classify(FOUNDED);
    List<Instance> batch = Collections.nCopies(200, FOUNDED);
    closeDuring(
        engine,
        "the engine is closed",
        () -> assertEquals(expected, engine.score(batch).get(199).orElseThrow()));
  }

  @Test
  void aFinderMayBeClosedDuringACall() throws Exception {
    Finder finder = Finder.ofNames(List.of(new Name("Ana"), new Name("Acme")));
    var options = ExtractOptions.DEFAULTS.withFinder(finder);
    var documents = Collections.nCopies(200, new Document(FOUNDED.text()));
    try (Index index = Fixtures.taughtIndex()) {
      closeDuring(
          finder,
          "the finder is closed",
          () -> assertEquals(200, index.extract(documents, options).facts().size()));
    }
  }

  /** Closes {@code handle} twice while threads repeat {@code call}, until each is refused. */
  private static void closeDuring(AutoCloseable handle, String refusal, Runnable call)
      throws Exception {
    var busy = new CountDownLatch(4);
    Executable repeat =
        () -> {
          while (true) {
            call.run();
            busy.countDown();
          }
        };
    List<Future<IllegalStateException>> callers = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      callers.add(onSmallStack(() -> assertThrows(IllegalStateException.class, repeat)));
    }
    busy.await();
    handle.close();
    handle.close();
    for (var caller : callers) {
      assertEquals(refusal, caller.get().getMessage());
    }
  }
}
