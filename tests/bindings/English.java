import java.nio.file.Path;
import relata.Device;
import relata.Engine;
import relata.Finder;
import relata.OpenOptions;

/** Opens the ready model by its name, as an engine and as a recogniser. */
class English {
  public static void main(String[] arguments) {
    OpenOptions options = OpenOptions.DEFAULTS.withDevice(Device.CPU);
    Engine.open(Path.of("english"), options).close();
    Finder.openRecognizer(Path.of("english"), options).close();
  }
}
