package relata;

import java.io.IOException;
import java.nio.file.Path;

/**
 * The JVM that LoadingTest starts. It opens a model, says how that went, and waits to be killed.
 */
final class Child {
  private Child() {}

  public static void main(String[] arguments) throws IOException {
    try (Engine engine = Engine.open(Path.of(arguments[0]))) {
      System.out.println(engine.labels());
    } catch (RelataException error) {
      System.out.println(error.status() + " " + error.getMessage());
    } catch (UnsatisfiedLinkError error) {
      System.out.println(error.getMessage());
    }
    System.in.read();
  }
}
