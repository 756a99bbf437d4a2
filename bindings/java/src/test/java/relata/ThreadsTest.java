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
    var busy = new CountDownLatch(4);
    List<Future<IllegalStateException>> callers = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      callers.add(
          onSmallStack(
              () ->
                  assertThrows(
                      IllegalStateException.class,
                      () -> {
                        while (true) {
                          assertEquals(expected, engine.score(batch).get(199).orElseThrow());
                          busy.countDown();
                        }
                      })));
    }
    busy.await();
    engine.close();
    engine.close();
    for (var caller : callers) {
      assertEquals("the engine is closed", caller.get().getMessage());
    }
  }
}
