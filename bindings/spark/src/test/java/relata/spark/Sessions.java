package relata.spark;

import java.nio.file.Path;
import org.apache.spark.sql.SparkSession;

/** Spark sessions on loopback. make/spark.mk sets the environment that they need. */
final class Sessions {
  static final Path ROOT = Path.of(System.getProperty("repository.root")).normalize();
  static final Path RESOURCES = ROOT.resolve("bindings/spark/src/test/resources");

  private Sessions() {}

  static SparkSession.Builder on(String master) {
    return SparkSession.builder()
        .master(master)
        .config("spark.ui.enabled", false)
        .config("spark.sql.shuffle.partitions", 3)
        .config("spark.sql.warehouse.dir", ROOT.resolve("target/spark/warehouse").toString());
  }

  /** Executors of one core, each a process that gets relata as a user's would, from the driver. */
  static SparkSession.Builder cluster(int executors, String jvmOptions, Path... moreJars) {
    var jars = new StringBuilder(ROOT + "/target/relata.jar," + ROOT + "/target/relata-spark.jar");
    for (Path jar : moreJars) {
      jars.append(',').append(jar);
    }
    String logging = "-Dlog4j2.configurationFile=" + RESOURCES.resolve("log4j2.properties");
    return on("local-cluster[" + executors + ",1,1024]")
        .config("spark.jars", jars.toString())
        .config("spark.executor.extraJavaOptions", logging + " " + jvmOptions);
  }
}
