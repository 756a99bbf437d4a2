package relata.spark;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.lang.ref.Cleaner;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.spark.sql.SparkSession;
import relata.Index;
import relata.RelataException;

/**
 * A copy of a model folder or an index file, which executors download from the driver. As with a
 * broadcast, the copy is deleted once nothing on the driver refers to this object.
 *
 * @param source as the user named it
 * @param digest of its content
 * @param uri of the copy, a zip file in the {@link Outbox}; empty for the ready model, which each
 *     executor takes from its jar
 * @param member the file within the copy, or empty for the whole folder
 */
record Shipment(String source, String digest, String uri, String member) implements Serializable {
  private static final String READY_MODEL = "english";
  private static final Cleaner CLEANER = Cleaner.create();
  private static final Map<List<Object>, WeakReference<Shipment>> IN_USE = new HashMap<>();

  /** On the driver. Unchanged content shares the copy that is still in use. */
  static Shipment send(SparkSession spark, String source) {
    try {
      var path = new org.apache.hadoop.fs.Path(source);
      FileSystem files = path.getFileSystem(spark.sessionState().newHadoopConf());
      FileStatus status = files.getFileStatus(path);
      Outbox outbox = Outbox.get();
      Path zip = Files.createTempFile(outbox.folder(), null, ".zip");
      try {
        String member = status.isDirectory() ? "" : path.getName();
        return new Shipment(source, pack(files, status, zip), outbox.uriOf(zip), member)
            .orEarlier(outbox, zip);
      } catch (IOException | RuntimeException failure) {
        Files.deleteIfExists(zip);
        throw failure;
      }
    } catch (FileNotFoundException cause) {
      if (source.equals(READY_MODEL)) {
        return new Shipment(source, READY_MODEL, "", "");
      }
      throw new IllegalArgumentException("cannot find " + source, cause);
    } catch (RelataException cause) {
      throw new IllegalArgumentException(
          "cannot copy " + source + ": " + cause.getMessage(), cause);
    } catch (IOException cause) {
      throw new UncheckedIOException("cannot send " + source + ": " + cause.getMessage(), cause);
    }
  }

  /** On an executor. relata reads what it opens into memory, so the download is not kept. */
  <T> T open(Function<Path, T> open) {
    if (uri.isEmpty()) {
      return open.apply(Path.of(source));
    }
    try (InputStream zip = Outbox.download(uri)) {
      Path folder = Outbox.temporaryFolder();
      try {
        Archives.unpack(zip, folder);
        return open.apply(folder.resolve(member));
      } finally {
        FileUtil.fullyDelete(folder.toFile());
      }
    } catch (IOException cause) {
      throw new UncheckedIOException("cannot fetch " + source + ": " + cause.getMessage(), cause);
    }
  }

  /** Only an index on the driver's own file system can have a writer, so it goes as a snapshot. */
  private static String pack(FileSystem files, FileStatus source, Path zip) throws IOException {
    if (source.isDirectory() || !"file".equals(files.getUri().getScheme())) {
      return Archives.pack(files, source.getPath(), zip);
    }
    Path folder = Outbox.temporaryFolder();
    try (Index index = Index.open(Path.of(source.getPath().toUri().getPath()))) {
      index.snapshot(folder.resolve(source.getPath().getName()));
      // The whole folder, because a large snapshot has a cache beside it.
      return Archives.pack(files, new org.apache.hadoop.fs.Path(folder.toUri()), zip);
    } finally {
      FileUtil.fullyDelete(folder.toFile());
    }
  }

  /** An earlier shipment of the same content if one is in use, or else this, which owns its zip. */
  private Shipment orEarlier(Outbox outbox, Path zip) throws IOException {
    synchronized (IN_USE) {
      IN_USE.values().removeIf(reference -> reference.refersTo(null));
      List<Object> content = List.of(outbox, source, digest);
      Shipment earlier = IN_USE.containsKey(content) ? IN_USE.get(content).get() : null;
      if (earlier != null) {
        Files.delete(zip);
        return earlier;
      }
      IN_USE.put(content, new WeakReference<>(this));
      CLEANER.register(this, zip.toFile()::delete);
      return this;
    }
  }
}
