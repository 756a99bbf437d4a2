<?xml version="1.0" encoding="UTF-8"?>
<!-- Build with `make spark-jar` at the top of the repository, which first builds the Java binding. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>relata</groupId>
  <artifactId>relata-spark</artifactId>
  <version>0.1.0</version>
  <description>Spark ML transformers for relation extraction</description>
  <licenses>
    <license><name>MIT OR Apache-2.0</name></license>
  </licenses>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <repository.root>${project.basedir}/../..</repository.root>
  </properties>

  <!-- Spark's own versions. Maven would take Avro's older ones, and break JSON and logging. -->
  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.slf4j</groupId>
        <artifactId>slf4j-api</artifactId>
        <version>2.0.7</version>
      </dependency>
      <dependency>
        <groupId>com.fasterxml.jackson.core</groupId>
        <artifactId>jackson-core</artifactId>
        <version>2.15.2</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>relata</groupId>
      <artifactId>relata</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- The oldest Spark that the jar runs on. -->
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-mllib_2.12</artifactId>
      <version>3.5.10</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>5.14.5</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <!-- With -Drelata.jar=FILE the binding comes from that file, and need not be installed. -->
  <profiles>
    <profile>
      <id>checkout</id>
      <activation><property><name>relata.jar</name></property></activation>
      <dependencies>
        <dependency>
          <groupId>relata</groupId>
          <artifactId>relata</artifactId>
          <version>${project.version}</version>
          <scope>system</scope>
          <systemPath>${relata.jar}</systemPath>
        </dependency>
      </dependencies>
    </profile>
  </profiles>

  <build>
    <finalName>relata-spark</finalName>
    <resources>
      <resource>
        <directory>${repository.root}</directory>
        <includes><include>LICENSE-*</include></includes>
        <targetPath>META-INF</targetPath>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.3.1</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.14.1</version>
        <configuration>
          <proc>none</proc>
          <compilerArgs>
            <!-- Some of Spark's jars name neighbours that a Maven repository keeps elsewhere. -->
            <arg>-Xlint:all,-path</arg>
            <arg>-Werror</arg>
          </compilerArgs>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.5.4</version>
        <configuration>
          <argLine>${spark.jvm.options}</argLine>
          <systemPropertyVariables>
            <repository.root>${repository.root}</repository.root>
          </systemPropertyVariables>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.4.2</version>
        <configuration>
          <archive>
            <manifestEntries>
              <Automatic-Module-Name>relata.spark</Automatic-Module-Name>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
