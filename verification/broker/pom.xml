<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.millrace</groupId>
    <artifactId>verification</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>broker-tests</artifactId>
  <description>Tests the engine on a real broker. Not published.</description>

  <dependencies>
    <!-- For the application that runs on both engines, and its class loader. -->
    <dependency>
      <groupId>io.millrace</groupId>
      <artifactId>differential</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <!-- For the application reset tool, which needs nothing beyond what the broker brings. -->
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-tools</artifactId>
      <version>${kafka.version}</version>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <version>4.3.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <!-- The oldest release whose files are taken over. It runs as a process, on its own clients and RocksDB. -->
          <execution>
            <id>copy-oldest-peer</id>
            <phase>generate-test-resources</phase>
            <goals>
              <goal>copy</goal>
            </goals>
            <configuration>
              <artifactItems>
                <artifactItem>
                  <groupId>org.apache.kafka</groupId>
                  <artifactId>kafka-streams</artifactId>
                  <version>3.9.1</version>
                </artifactItem>
                <artifactItem>
                  <groupId>org.apache.kafka</groupId>
                  <artifactId>kafka-clients</artifactId>
                  <version>3.9.1</version>
                </artifactItem>
                <artifactItem>
                  <groupId>org.rocksdb</groupId>
                  <artifactId>rocksdbjni</artifactId>
                  <version>7.9.2</version>
                </artifactItem>
              </artifactItems>
              <outputDirectory>${peer.directory}/3.9</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
