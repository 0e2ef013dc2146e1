package io.millrace.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.broker.LocalBroker;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the jar as a user does. */
class PackagedIT {
    @TempDir
    Path directory;

    @Test
    void theJarAloneChecksJarsAndClusterAndLogsNothing() throws Exception {
        List<Path> libraries = List.of(Samples.APACHE, Samples.CLIENTS);
        Path shop = Samples.compile(directory.resolve("shop.jar"), libraries, Samples.PLAIN);
        Path fat = Samples.fatJar(shop, Samples.APACHE, Samples.CLIENTS, Samples.SPRING_KAFKA);
        try (var broker = LocalBroker.start()) {
            Path settings = Files.write(
                    directory.resolve("shop.properties"),
                    List.of("application.id=shop", "bootstrap.servers=" + broker.bootstrapServers(), "token=hunter2"));
            Outcome outcome = run(fat.toString(), "--settings", settings.toString())
                    .says(0, "Everything links", "Guarantee: exact state")
                    .omits("hunter2");
            assertThat(outcome.text().lines()).allMatch(line -> line.matches("(OK|NOTE) .*|No blockers\\."));
        }
    }

    @Test
    void aBlockerIsTheExitStatus() throws Exception {
        Path spy = Samples.compile(
                directory.resolve("spy.jar"), List.of(Samples.APACHE, Samples.CLIENTS), Samples.INTRUSIVE);
        run(spy.toString(), Samples.OLD_CLIENTS.toString()).says(1, "StreamTask is missing", "is too old");
    }

    @Test
    void theJarHasTheLicencesOfWhatItBundles() throws Exception {
        try (FileSystem jar = FileSystems.newFileSystem(Path.of(System.getProperty("check.jar")))) {
            assertThat(Files.readString(jar.getPath("META-INF/licenses/asm/LICENSE")))
                    .contains("INRIA", "Redistributions in binary form");
            assertThat(Files.readString(jar.getPath("META-INF/licenses/slf4j/LICENSE")))
                    .contains("QOS.ch", "WARRANTY");
        }
    }

    private Outcome run(String... arguments) throws Exception {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        var command = new ArrayList<>(List.of(java, "-Xmx128m", "-jar", System.getProperty("check.jar")));
        command.addAll(List.of(arguments));
        Path output = directory.resolve("output");
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(process.waitFor(2, TimeUnit.MINUTES)).isTrue();
            return new Outcome(process.exitValue(), Files.readString(output));
        } finally {
            process.destroyForcibly();
        }
    }
}
