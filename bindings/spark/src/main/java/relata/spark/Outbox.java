package relata.spark;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.WeakHashMap;
import org.apache.spark.SparkEnv;
import org.apache.spark.SparkFiles;

/**
 * A folder on the driver that executors can download from, through Spark's own file server.
 *
 * <p>Spark's public ways to send a file will not do. What {@code addFile} and {@code addArchive}
 * send stays on every machine until the application ends, and a broadcast must fit the heap.
 */
record Outbox(Path folder, String uri) {
  private static final Map<SparkEnv, Outbox> BY_DRIVER = new WeakHashMap<>();

  /** On the driver. Spark deletes the folder when the context stops. */
  static synchronized Outbox get() throws IOException {
    SparkEnv driver = SparkEnv.get();
    if (!BY_DRIVER.containsKey(driver)) {
      Path folder = temporaryFolder();
      var server = driver.rpcEnv().fileServer();
      String uri = server.addDirectory(folder.getFileName().toString(), folder.toFile());
      BY_DRIVER.put(driver, new Outbox(folder, uri));
    }
    return BY_DRIVER.get(driver);
  }

  /** On an executor. */
  static InputStream download(String uri) {
    return Channels.newInputStream(SparkEnv.get().rpcEnv().openChannel(uri));
  }

  /** A new folder among Spark's working files. */
  static Path temporaryFolder() throws IOException {
    return Files.createTempDirectory(Path.of(SparkFiles.getRootDirectory()), "relata-");
  }

  String uriOf(Path file) {
    return uri + "/" + file.getFileName();
  }
}
