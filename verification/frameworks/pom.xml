<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.millrace</groupId>
    <artifactId>millrace</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>frameworks</artifactId>
  <packaging>pom</packaging>
  <description>Runs other projects' libraries with Millrace in place of Apache Kafka Streams. Not published.</description>

  <modules>
    <module>basics</module>
  </modules>

  <properties>
    <!-- The oldest clients that Millrace supports. The broker keeps its own. -->
    <kafka.version>4.1.2</kafka.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.millrace</groupId>
      <artifactId>millrace-streams</artifactId>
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
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <local.broker.home>${project.basedir}/../../../local-broker/target</local.broker.home>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- The slow ones. -->
    <profile>
      <id>frameworks</id>
      <modules>
        <module>spring</module>
        <module>spring3</module>
        <module>quarkus</module>
        <module>opentelemetry</module>
      </modules>
    </profile>
  </profiles>
</project>
