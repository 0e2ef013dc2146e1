<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.millrace</groupId>
    <artifactId>millrace</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>verification</artifactId>
  <packaging>pom</packaging>
  <description>What judges Millrace from outside. Not published.</description>

  <!-- The first four inherit from this pom. The others run as applications do, with class paths of their own. -->
  <modules>
    <module>differential</module>
    <module>release39</module>
    <module>broker</module>
    <module>simulator</module>
    <module>frameworks</module>
    <module>soak</module>
  </modules>

  <properties>
    <peer.directory>${project.build.directory}/peer</peer.directory>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.millrace</groupId>
      <artifactId>millrace-streams</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.millrace</groupId>
      <artifactId>local-broker</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-clients</artifactId>
    </dependency>
    <dependency>
      <groupId>org.rocksdb</groupId>
      <artifactId>rocksdbjni</artifactId>
      <version>${rocksdb.version}</version>
    </dependency>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>1.0.1</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <!-- A module that names this plugin gets Kafka Streams in peer.directory. -->
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <executions>
            <execution>
              <id>copy-peer</id>
              <phase>generate-test-resources</phase>
              <goals>
                <goal>copy</goal>
              </goals>
              <configuration>
                <artifactItems>
                  <artifactItem>
                    <groupId>org.apache.kafka</groupId>
                    <artifactId>kafka-streams</artifactId>
                    <version>${kafka.version}</version>
                  </artifactItem>
                  <artifactItem>
                    <groupId>org.apache.kafka</groupId>
                    <artifactId>kafka-streams-test-utils</artifactId>
                    <version>${kafka.version}</version>
                  </artifactItem>
                </artifactItems>
                <stripVersion>true</stripVersion>
                <outputDirectory>${peer.directory}</outputDirectory>
              </configuration>
            </execution>
          </executions>
        </plugin>
      </plugins>
    </pluginManagement>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- Tests on a broker mostly wait. Each JVM has a broker of its own. -->
          <forkCount>2</forkCount>
          <!-- Kafka Streams is loaded only from peer.directory, in a class loader of its own. -->
          <classpathDependencyExcludes>
            <exclude>org.apache.kafka:kafka-streams</exclude>
            <exclude>org.apache.kafka:kafka-streams-test-utils</exclude>
          </classpathDependencyExcludes>
          <systemPropertyVariables>
            <peer.directory>${peer.directory}</peer.directory>
            <org.slf4j.simpleLogger.defaultLogLevel>error</org.slf4j.simpleLogger.defaultLogLevel>
            <!-- MigrationTest reads what an instance says while it waits for its group. -->
            <org.slf4j.simpleLogger.log.io.millrace.runtime.lifecycle.Admission>warn</org.slf4j.simpleLogger.log.io.millrace.runtime.lifecycle.Admission>
            <!-- NoTransactionsTest counts the warnings. -->
            <org.slf4j.simpleLogger.log.io.millrace.runtime.commit>warn</org.slf4j.simpleLogger.log.io.millrace.runtime.commit>
            <!-- So does RetentionTest. -->
            <org.slf4j.simpleLogger.log.io.millrace.runtime.topics.HistorySettings>warn</org.slf4j.simpleLogger.log.io.millrace.runtime.topics.HistorySettings>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- -Dclients=VERSION runs the same compiled code on that kafka-clients. Brokers keep their own. -->
    <profile>
      <id>clients</id>
      <activation>
        <property>
          <name>clients</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <configuration>
              <classpathDependencyExcludes combine.children="append">
                <exclude>org.apache.kafka:kafka-clients</exclude>
              </classpathDependencyExcludes>
              <additionalClasspathDependencies>
                <dependency>
                  <groupId>org.apache.kafka</groupId>
                  <artifactId>kafka-clients</artifactId>
                  <version>${clients}</version>
                  <exclusions>
                    <exclusion>
                      <groupId>*</groupId>
                      <artifactId>*</artifactId>
                    </exclusion>
                  </exclusions>
                </dependency>
              </additionalClasspathDependencies>
              <systemPropertyVariables>
                <local.broker.home>${project.basedir}/../../local-broker/target</local.broker.home>
              </systemPropertyVariables>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
