package relata.spark;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;

/** Packs a file, or the files directly in a folder, into a zip file, and unpacks them again. */
final class Archives {
  private static final int PACKING_ATTEMPTS = 3;

  private Archives() {}

  private record Member(org.apache.hadoop.fs.Path path, long bytes, long modified) {}

  /**
   * Gives the digest of the content. It starts again if a file changes meanwhile, so that a model
   * that is being replaced is not packed with parts of both versions.
   */
  static String pack(FileSystem files, org.apache.hadoop.fs.Path source, Path zip)
      throws IOException {
    for (int attempt = 0; attempt < PACKING_ATTEMPTS; attempt++) {
      List<Member> members = list(files, source);
      String digest = write(files, members, zip);
      if (members.equals(list(files, source))) {
        return digest;
      }
    }
    throw new IOException("it is being written");
  }

  static void unpack(InputStream zip, Path folder) throws IOException {
    var entries = new ZipInputStream(new BufferedInputStream(zip, 1 << 16));
    for (ZipEntry entry = entries.getNextEntry(); entry != null; entry = entries.getNextEntry()) {
      Files.copy(entries, folder.resolve(entry.getName()));
    }
  }

  private static List<Member> list(FileSystem files, org.apache.hadoop.fs.Path source)
      throws IOException {
    return Arrays.stream(files.listStatus(source))
        .filter(FileStatus::isFile)
        .sorted()
        .map(file -> new Member(file.getPath(), file.getLen(), file.getModificationTime()))
        .toList();
  }

  private static String write(FileSystem files, List<Member> members, Path zip) throws IOException {
    MessageDigest digest = Digests.start();
    var out = new BufferedOutputStream(new DigestOutputStream(Files.newOutputStream(zip), digest));
    try (var entries = new ZipOutputStream(out)) {
      // Weights hardly shrink.
      entries.setLevel(Deflater.NO_COMPRESSION);
      for (Member member : members) {
        var entry = new ZipEntry(member.path().getName());
        // Or else the digest would follow the clock.
        entry.setTime(0);
        entries.putNextEntry(entry);
        try (InputStream content = files.open(member.path())) {
          content.transferTo(entries);
        }
      }
    }
    return Digests.finish(digest);
  }
}
