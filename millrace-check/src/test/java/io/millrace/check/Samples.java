package io.millrace.check;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import org.springframework.boot.loader.tools.DefaultLaunchScript;
import org.springframework.boot.loader.tools.LibraryScope;
import org.springframework.boot.loader.tools.Repackager;

/** Published jars, and applications that are compiled against them. */
final class Samples {
    static final Path APACHE = published("kafka-streams-4.4.0");
    static final Path OLD_APACHE = published("kafka-streams-3.9.1");
    static final Path CLIENTS = published("kafka-clients-4.1.2");
    static final Path OLD_CLIENTS = published("kafka-clients-3.9.1");
    static final Path SPRING_KAFKA = published("spring-kafka-4.2.0");

    static final String PLAIN = """
            package shop;
            import org.apache.kafka.streams.*;
            public class Main {
                public static void main(String[] arguments) {
                    var builder = new StreamsBuilder();
                    builder.<String, String>stream("in").mapValues(v -> v.trim()).groupByKey().count().toStream().to("out");
                    new KafkaStreams(builder.build(), new java.util.Properties()).start();
                }
            }""";

    static final String INTRUSIVE = """
            package tools;
            public class Spy {
                Object spy(Object task) { return ((org.apache.kafka.streams.processor.internals.StreamTask) task).id(); }
            }""";

    private Samples() {}

    private static Path published(String name) {
        return Path.of(System.getProperty("samples"), name + ".jar");
    }

    /** Returns the jar. Its classes are also in a directory beside it, whose name ends in ".classes". */
    static Path compile(Path jar, List<Path> libraries, String... sources) throws IOException {
        Path classes = Files.createDirectories(Path.of(jar + ".classes"));
        Path directory = Files.createTempDirectory(jar.getParent(), "sources");
        String path = libraries.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator));
        var arguments = new ArrayList<>(List.of("-proc:none", "-nowarn", "-d", classes.toString(), "-cp", path));
        for (String source : sources) {
            String name = source.replaceFirst("(?s).*?(?:class|interface) (\\w+).*", "$1");
            arguments.add(
                    Files.writeString(directory.resolve(name + ".java"), source).toString());
        }
        run("javac", arguments.toArray(String[]::new));
        run("jar", "cf", jar.toString(), "-C", classes.toString(), ".");
        return jar;
    }

    /** Repackages a jar as Spring Boot's build plugins do, with the script in front that makes it executable. */
    static Path fatJar(Path application, Path... libraries) throws IOException {
        Path fat = application.resolveSibling("fat.jar");
        new Repackager(application.toFile())
                .repackage(
                        fat.toFile(),
                        callback -> {
                            for (Path library : libraries) {
                                callback.library(new org.springframework.boot.loader.tools.Library(
                                        library.toFile(), LibraryScope.COMPILE));
                            }
                        },
                        new DefaultLaunchScript(null, null));
        return fat;
    }

    static void run(String tool, String... arguments) {
        var text = new StringWriter();
        var out = new PrintWriter(text, true);
        int status = ToolProvider.findFirst(tool).orElseThrow().run(out, out, arguments);
        assertThat(status).as(text.toString()).isZero();
    }
}
