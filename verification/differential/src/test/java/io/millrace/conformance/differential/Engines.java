package io.millrace.conformance.differential;

import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.TopologyTestDriver;

/** The two engines as the build provides them: Millrace on the class path, and the peer in a directory. */
final class Engines {
    private Engines() {}

    static Engine peer() {
        return Engine.load(peerClassPath());
    }

    static List<Path> peerClassPath() {
        Path directory = Path.of(Objects.requireNonNull(
                System.getProperty("peer.directory"), "Run these tests through Maven, which sets peer.directory"));
        return List.of(directory.resolve("kafka-streams.jar"), directory.resolve("kafka-streams-test-utils.jar"));
    }

    static Engine millrace() {
        return Engine.load(millraceClassPath());
    }

    static List<Path> millraceClassPath() {
        return List.of(origin(StreamsBuilder.class), origin(TopologyTestDriver.class));
    }

    private static Path origin(Class<?> type) {
        try {
            return Path.of(
                    type.getProtectionDomain().getCodeSource().getLocation().toURI());
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }
}
