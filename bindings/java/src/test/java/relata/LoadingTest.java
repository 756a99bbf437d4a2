package relata;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static relata.Fixtures.MODEL;
import static relata.Fixtures.ROOT;

import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The packed jar, in class loaders and JVMs of its own. */
@Timeout(120)
class LoadingTest {
  private static final Path JAR = ROOT.resolve("target/relata.jar");
  private static final String LABELS = "[NA, founded, works_at]";

  @TempDir Path temp;

  /** Starts a Child after the words of {@code wrapper}, reads its line, and kills it. */
  private String runChild(List<String> wrapper, String... properties) throws Exception {
    List<String> command = new ArrayList<>(wrapper);
    command.add(Path.of(System.getProperty("java.home"), "bin/java").toString());
    command.addAll(List.of("-Xcheck:jni", "-XX:-UsePerfData", "-Djava.io.tmpdir=" + temp));
    command.addAll(List.of(properties));
    command.addAll(List.of("-cp", JAR + ":target/test-classes", "relata.Child", MODEL.toString()));
    Process child = new ProcessBuilder(command).redirectErrorStream(true).start();
    try {
      return child.inputReader().readLine();
    } finally {
      child.destroyForcibly().waitFor();
    }
  }

  @Test
  void twoClassLoadersShareOneLibrary() throws Exception {
    Relata.version();
    for (int i = 0; i < 2; i++) {
      try (var loader = new URLClassLoader(new URL[] {JAR.toUri().toURL()}, null)) {
        Class<?> type = loader.loadClass("relata.Engine");
        Object engine = type.getMethod("open", Path.class).invoke(null, MODEL);
        assertEquals(LABELS, type.getMethod("labels").invoke(engine).toString());
        type.getMethod("close").invoke(engine);
      }
    }
    long copies =
        Files.readAllLines(Path.of("/proc/self/maps")).stream()
            .filter(line -> line.contains("librelata.so") && line.contains(" r-xp "))
            .count();
    assertEquals(1, copies);
  }

  @Test
  void killedJvmsLeaveNoLitter() throws Exception {
    Path abandoned = Files.createDirectory(temp.resolve("relata-jni-1"));
    Files.createFile(abandoned.resolve("librelata.so.1"));
    Files.setLastModifiedTime(abandoned, FileTime.fromMillis(0));
    Files.createDirectory(temp.resolve("relata-jni-in-use"));
    for (int i = 0; i < 2; i++) {
      assertEquals(LABELS, runChild(List.of()));
    }
    assertEquals(List.of("relata-jni-in-use"), List.of(temp.toFile().list()));
  }

  @Test
  void anUnusableTempFolderNamesTheProperties() throws Exception {
    String missing = "-Drelata.tmpdir=" + temp.resolve("missing");
    assertTrue(runChild(List.of(), missing).contains("set -Drelata.tmpdir"));
    assertEquals(
        LABELS,
        runChild(List.of(), missing, "-Drelata.library.path=" + ROOT.resolve("target/jni")));
  }

  @Test
  void aNoexecTempFolderNamesThePropertyThatCuresIt(@TempDir Path other) throws Exception {
    // The mount exists only in the child's own namespace.
    String script = "mount -t tmpfs -o noexec tmpfs \"$0\" && exec \"$@\"";
    List<String> noexec = List.of("unshare", "-rm", "sh", "-c", script, temp.toString());
    List<String> probe = new ArrayList<>(noexec);
    probe.add("true");
    assumeTrue(
        new ProcessBuilder(probe).start().waitFor() == 0, "this system allows no private mounts");
    assertTrue(runChild(noexec).contains("set -Drelata.tmpdir"));
    assertEquals(LABELS, runChild(noexec, "-Drelata.tmpdir=" + other));
  }

  @Test
  void aGlibcThatIsTooOldIsNamedAsTheCause(@TempDir Path future) throws Exception {
    // A copy of the native code that asks for versions which no system has yet.
    for (String name : List.of("librelata.so.1", "librelata_jni.so")) {
      String bytes = Files.readString(ROOT.resolve("target/jni").resolve(name), ISO_8859_1);
      Files.writeString(future.resolve(name), bytes.replace("GLIBC_2.", "GLIBC_9."), ISO_8859_1);
    }
    String fromJar = runChild(List.of("env", "LD_LIBRARY_PATH=" + future));
    String fromFolder = runChild(List.of(), "-Drelata.library.path=" + future);
    for (String message : List.of(fromJar, fromFolder)) {
      assertTrue(message.contains("glibc is too old, and lacks GLIBC_9."), message);
      assertFalse(message.contains("noexec"), message);
    }
  }

  @Test
  void aPanicIsThrownAsAnException() throws Exception {
    String line = runChild(List.of("env", "LD_LIBRARY_PATH=" + ROOT.resolve("target/panicking")));
    assertEquals("INTERNAL a bug in relata: forced panic", line);
  }
}
