<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.millrace</groupId>
    <artifactId>verification</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>release39</artifactId>
  <description>Compares Millrace with Kafka Streams 3.9 on applications that are compiled against it. Not published.</description>

  <properties>
    <old.version>3.9.1</old.version>
  </properties>

  <dependencies>
    <!-- Main code sees only Kafka Streams. Tests run without it on their class path. -->
    <dependency>
      <groupId>io.millrace</groupId>
      <artifactId>millrace-streams</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.millrace</groupId>
      <artifactId>millrace-test-utils</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-streams</artifactId>
      <version>${old.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-streams-test-utils</artifactId>
      <version>${old.version}</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>copy-peer</id>
            <configuration>
              <artifactItems combine.self="override">
                <artifactItem>
                  <groupId>org.apache.kafka</groupId>
                  <artifactId>kafka-streams</artifactId>
                  <version>${old.version}</version>
                </artifactItem>
                <artifactItem>
                  <groupId>org.apache.kafka</groupId>
                  <artifactId>kafka-streams-test-utils</artifactId>
                  <version>${old.version}</version>
                </artifactItem>
                <artifactItem>
                  <groupId>org.apache.kafka</groupId>
                  <artifactId>kafka-clients</artifactId>
                  <version>${old.version}</version>
                </artifactItem>
              </artifactItems>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
