# The Spark module. docs/spark.md explains it.

.PHONY: spark-jar test-spark lint-spark format-spark bench-spark

SPARK_MAVEN := MAVEN_OPTS="$(QUICK_JVM) $$MAVEN_OPTS" mvn --batch-mode -f bindings/spark/pom.xml \
    -Drelata.jar=$(CURDIR)/target/relata.jar
SPARK_MAIN := $(wildcard bindings/spark/src/main/java/relata/spark/*.java)
SPARK_SOURCES := $(SPARK_MAIN) $(wildcard bindings/spark/src/test/java/relata/spark/*.java)
# Spark's jars, laid out as the installation that its workers start executors from.
TEST_SPARK_HOME := $(CURDIR)/target/spark
# Everything that Spark starts listens on loopback alone.
SPARK_ENV := SPARK_HOME=$(TEST_SPARK_HOME) SPARK_SCALA_VERSION=2.12 SPARK_LOCAL_IP=127.0.0.1 \
    SPARK_LOCAL_HOSTNAME=127.0.0.1
# What spark-submit would open.
SPARK_OPENS := $(patsubst %,--add-opens=java.base/%=ALL-UNNAMED,java.lang java.lang.invoke \
    java.net java.nio java.util sun.nio.ch)

spark-jar: target/relata-spark.jar target/relata-english.jar

target/relata-spark.jar: target/relata.jar $(SPARK_MAIN) bindings/spark/pom.xml
	$(SPARK_MAVEN) --quiet -Dmaven.test.skip package
	cp bindings/spark/target/relata-spark.jar $@

$(TEST_SPARK_HOME)/jars: bindings/spark/pom.xml | target/relata-spark.jar
	rm -rf $@ $@.partial
	$(SPARK_MAVEN) --quiet org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies \
	    -DincludeScope=provided -DoutputDirectory=$@.partial
	mv $@.partial $@

test-spark: spark-jar $(TEST_SPARK_HOME)/jars
	rm -rf $(TEST_SPARK_HOME)/work
	$(SPARK_ENV) $(SPARK_MAVEN) -Dspark.jvm.options="$(QUICK_JVM) $(SPARK_OPENS)" test \
	    > target/spark-tests.log 2>&1 || { cat target/spark-tests.log; false; }
	grep 'Tests run' target/spark-tests.log

# Building the jar runs javac's lints.
lint-spark: spark-jar $(JAVA_FORMATTER)
	java $(QUICK_JVM) -jar $(JAVA_FORMATTER) --dry-run --set-exit-if-changed $(SPARK_SOURCES)

format-spark: $(JAVA_FORMATTER)
	java $(QUICK_JVM) -jar $(JAVA_FORMATTER) --replace $(SPARK_SOURCES)

bench-spark: spark-jar $(TEST_SPARK_HOME)/jars
	$(if $(and $(MODEL),$(DATA),$(ROWS)),,$(error make bench-spark MODEL=PATH DATA=FILE ROWS=N))
	$(SPARK_MAVEN) --quiet test-compile
	$(SPARK_ENV) java $(SPARK_OPENS) -Drepository.root=$(CURDIR) \
	    -cp 'target/relata.jar:target/relata-spark.jar:bindings/spark/target/test-classes:$(TEST_SPARK_HOME)/jars/*' \
	    relata.spark.Overhead $(MODEL) $(DATA) $(ROWS)
