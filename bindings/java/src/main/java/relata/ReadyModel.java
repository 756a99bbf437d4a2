package relata;

import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.List;
import java.util.function.Function;

/** Brings the ready model out of its jar, since the library reads only folders. */
final class ReadyModel {
  private static final String NAME = "english";
  private static final String JAR = "relata-english.jar";
  private static final String FOLDER = "relata/models/english/";
  private static final List<String> FILES =
      List.of("manifest.json", "tokenizer.json", "model.safetensors");

  private ReadyModel() {}

  /**
   * Calls {@code use} with {@code path}. If that is the ready model's name, no file has that name,
   * and the model's jar is on the class path or beside relata's own, it gets a copy of the model
   * instead, which lasts as long as the call.
   */
  static <T> T at(Path path, Function<Path, T> use) {
    if (!path.toString().equals(NAME) || Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
      return use.apply(path);
    }
    try (var jars = new URLClassLoader(jarBesideOurs(), ReadyModel.class.getClassLoader())) {
      if (jars.getResource(FOLDER + FILES.get(0)) == null) {
        return use.apply(path);
      }
      Path folder = NativeLoader.temporaryFolder();
      try {
        for (String name : FILES) {
          try (InputStream packed = jars.getResourceAsStream(FOLDER + name)) {
            if (packed == null) {
              throw new IOException(JAR + " has no " + name);
            }
            Files.copy(packed, folder.resolve(name));
          }
        }
        return use.apply(folder);
      } finally {
        NativeLoader.delete(folder);
      }
    } catch (IOException cause) {
      RelataException error =
          RelataException.of(
              Status.IO,
              "cannot unpack the ready model ("
                  + cause
                  + "); set -Drelata.tmpdir to a writable folder");
      error.addSuppressed(cause);
      throw error;
    }
  }

  /** Beside the real file, if relata's jar was reached through a link. */
  private static URL[] jarBesideOurs() {
    CodeSource ours = ReadyModel.class.getProtectionDomain().getCodeSource();
    URL location = ours == null ? null : ours.getLocation();
    if (location == null || !location.getProtocol().equals("file")) {
      return new URL[0];
    }
    try {
      return new URL[] {Path.of(location.toURI()).toRealPath().resolveSibling(JAR).toUri().toURL()};
    } catch (IOException | URISyntaxException | IllegalArgumentException unknown) {
      return new URL[0];
    }
  }
}
