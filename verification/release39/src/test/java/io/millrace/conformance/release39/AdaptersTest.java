package io.millrace.conformance.release39;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the same class files on Kafka Streams 3.9 and on Millrace. {@code -Dseeds=N} generates more topologies. */
class AdaptersTest {
    private static final Path COMPILED = Path.of("target/classes");
    private static final Release OLD = Release.kafkaStreams(COMPILED);
    private static final Release MILLRACE = Release.millrace(COMPILED);

    @TempDir
    Path directory;

    @Test
    void generatedTopologiesHaveTheSameNamesAndResults() throws Exception {
        compare(MILLRACE, "GeneratedDsl", Integer.getInteger("seeds", 200));
    }

    @ParameterizedTest
    @CsvSource({"Processors, 12", "ForeignKeys, 8", "OldPartitioner, 1", "Calls, 1"})
    void writtenApplicationsBehaveTheSame(String application, int seeds) throws Exception {
        compare(MILLRACE, application, seeds);
    }

    @Test
    void theirSourcesCompileAgainstMillraceAndStillBehaveTheSame(@TempDir Path classes) throws Exception {
        List<String> arguments = new ArrayList<>(List.of("-proc:none", "-d", classes.toString()));
        try (Stream<Path> files = Files.walk(Path.of("src/main/java"))) {
            files.map(Path::toString)
                    .filter(file -> file.endsWith(".java") && !file.endsWith("OldPartitioner.java"))
                    .forEach(arguments::add);
        }
        var errors = new StringWriter();
        var out = new PrintWriter(errors);
        int status = ToolProvider.findFirst("javac").orElseThrow().run(out, out, arguments.toArray(String[]::new));
        assertThat(status).as(errors.toString()).isZero();

        try (Release recompiled = Release.millrace(classes)) {
            compare(recompiled, "GeneratedDsl", 30);
            compare(recompiled, "Processors", 3);
            compare(recompiled, "Calls", 1);
        }
    }

    private void compare(Release millrace, String application, int seeds) throws Exception {
        for (long seed = 0; seed < seeds; seed++) {
            List<String> actual = millrace.run(application, seed, directory.resolve("new" + application + seed));
            List<String> expected;
            try {
                expected = OLD.run(application, seed, directory.resolve("old" + application + seed));
            } catch (RuntimeException e) {
                // The optimizer of Kafka Streams fails on a few valid topologies, which Millrace has just run.
                assertThat(e).hasMessageContaining("null keyChangingChild");
                continue;
            }
            assertThat(expected).hasSizeGreaterThan(1);
            int line = Arrays.mismatch(expected.toArray(), actual.toArray());
            if (line >= 0) {
                fail(
                        "%s, seed %d, line %d%n3.9:      %s%nMillrace: %s%n%s",
                        application, seed, line, from(expected, line), from(actual, line), expected.get(0));
            }
        }
    }

    private static List<String> from(List<String> lines, int first) {
        return lines.subList(first, Math.min(first + 3, lines.size()));
    }
}
