package relata;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the native code: in a folder that the user names, in the jar, or on java.library.path. */
final class NativeLoader {
  private static final String SHIM = "librelata_jni.so";
  private static final String LIBRARY = "librelata.so.1";
  private static final String FOLDER_PREFIX = "relata-jni-";
  private static final Duration ABANDONED_AFTER = Duration.ofMinutes(10);

  /** The system's loader names a symbol version such as this only if it cannot find it. */
  private static final Pattern GLIBC_VERSION = Pattern.compile("GLIBC_\\d+(\\.\\d+)+");

  private NativeLoader() {}

  /**
   * Loads only the shim. The system's loader then finds the library beside it, or reuses the one
   * that another class loader brought, so that a process has one thread pool.
   */
  static void load() {
    String folder = System.getProperty("relata.library.path");
    String platform =
        System.getProperty("os.name").toLowerCase(Locale.ROOT)
            + "-"
            + System.getProperty("os.arch");
    boolean fromJar =
        folder == null && NativeLoader.class.getResource(platform + "/" + SHIM) != null;
    try {
      if (fromJar) {
        loadFromJar(platform);
      } else if (folder != null) {
        System.load(Path.of(folder, SHIM).toAbsolutePath().toString());
      } else {
        System.loadLibrary("relata_jni");
      }
    } catch (IOException | UnsatisfiedLinkError cause) {
      Matcher glibc = GLIBC_VERSION.matcher(cause.toString());
      String advice = "";
      if (glibc.find()) {
        advice =
            ": this system's glibc is too old, and lacks "
                + glibc.group()
                + "; use a newer system, or build relata on one that is as old as this";
      } else if (fromJar) {
        advice =
            " through "
                + temporaryRoot()
                + "; set -Drelata.tmpdir to a writable folder that is not mounted noexec, or"
                + " -Drelata.library.path to one that holds "
                + SHIM
                + " and "
                + LIBRARY;
      }
      var error = new UnsatisfiedLinkError("cannot load relata" + advice + " (" + cause + ")");
      error.initCause(cause);
      throw error;
    }
  }

  /** Each load gets its own folder, because the JVM lets only one class loader use a path. */
  private static void loadFromJar(String platform) throws IOException {
    Path folder = null;
    try {
      folder = temporaryFolder();
      for (String name : List.of(LIBRARY, SHIM)) {
        try (InputStream packed = NativeLoader.class.getResourceAsStream(platform + "/" + name)) {
          Files.copy(packed, folder.resolve(name));
        }
      }
      System.load(folder.resolve(SHIM).toString());
    } finally {
      // Loaded code outlives its file, so even a JVM that is killed later leaves nothing behind.
      if (folder != null) {
        delete(folder);
      }
    }
  }

  private static Path temporaryRoot() {
    return Path.of(System.getProperty("relata.tmpdir", System.getProperty("java.io.tmpdir")));
  }

  /** For files out of a jar. {@link #delete} it after use. */
  static Path temporaryFolder() throws IOException {
    Path folder = Files.createTempDirectory(temporaryRoot().toAbsolutePath(), FOLDER_PREFIX);
    deleteAbandoned(folder);
    return folder;
  }

  /** Clears up after this user's JVMs that were killed while they unpacked. */
  private static void deleteAbandoned(Path own) {
    Instant limit = Instant.now().minus(ABANDONED_AFTER);
    try (DirectoryStream<Path> folders =
        Files.newDirectoryStream(own.getParent(), FOLDER_PREFIX + "*")) {
      for (Path folder : folders) {
        if (Files.getOwner(folder, LinkOption.NOFOLLOW_LINKS).equals(Files.getOwner(own))
            && Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS)
            && Files.getLastModifiedTime(folder).toInstant().isBefore(limit)) {
          delete(folder);
        }
      }
    } catch (IOException | DirectoryIteratorException ignored) {
      // Another JVM removed one meanwhile. The next load clears the rest.
    }
  }

  static void delete(Path folder) {
    for (File file : Objects.requireNonNullElse(folder.toFile().listFiles(), new File[0])) {
      file.delete();
    }
    folder.toFile().delete();
  }
}
