package io.millrace.broker;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;

/**
 * A real single-node Kafka cluster on free loopback ports, with its data in a temporary directory.
 *
 * <p>It supports transactions, creates no topic by itself, and neither expires nor compacts records, so it can hold
 * records with old timestamps.
 */
public final class LocalBroker implements AutoCloseable {
    private final Node node;
    private final Admin admin;

    private LocalBroker(Node node) {
        this.node = node;
        this.admin = Admin.create(Map.of(AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG, node.bootstrapServers()));
    }

    /**
     * Starts a broker in this JVM, and returns once it serves. A JVM with other Kafka libraries than the broker's sets
     * {@code local.broker.home} to this module's {@code target} directory, and gets a forked broker instead.
     */
    public static LocalBroker start() {
        return start(Map.of());
    }

    /** As {@link #start()}, with broker settings that replace or add to the usual ones. Listeners are added. */
    public static LocalBroker start(Map<String, String> settings) {
        if (ForkedNode.HOME != null) {
            return fork(settings, List.of("-XX:TieredStopAtLevel=1"));
        }
        try {
            return new LocalBroker(EmbeddedNode.start(settings));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Starts a broker in a process of its own, which stops and removes its files when this one ends in any way. */
    public static LocalBroker fork() {
        return fork(Map.of());
    }

    /** As {@link #fork()}, with broker settings that replace or add to the usual ones. */
    public static LocalBroker fork(Map<String, String> settings) {
        return fork(settings, List.of());
    }

    /** As {@link #fork(Map)}, with options for the broker's JVM. */
    public static LocalBroker fork(Map<String, String> settings, List<String> jvmOptions) {
        try {
            return new LocalBroker(ForkedNode.start(settings, jvmOptions));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Kills a forked broker's process, and returns once a new one serves the same data on the same port. */
    public void killAndRestart() {
        if (!(node instanceof ForkedNode forked)) {
            throw new IllegalStateException("A broker in this JVM cannot be killed. Start it with fork().");
        }
        try {
            forked.killAndRestart();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Copies the broker's logs as they are, for Kafka's {@code DumpLogSegments}. The target must not exist. */
    public void copyFilesTo(Path target) throws IOException {
        Path source = node.directory();
        try (Stream<Path> files = Files.walk(source)) {
            for (Path file : files.toList()) {
                // Indexes are large sparse files, and can be rebuilt.
                if (Files.isDirectory(file) || file.toString().endsWith(".log")) {
                    Files.copy(file, target.resolve(source.relativize(file)));
                }
            }
        }
    }

    public String bootstrapServers() {
        return node.bootstrapServers();
    }

    /** A client that the broker owns, and closes. */
    public Admin admin() {
        return admin;
    }

    public Topics topics() {
        return new Topics(admin);
    }

    /** Returns once the topic takes records. */
    public void createTopic(String name, int partitions) {
        createTopic(name, partitions, Map.of());
    }

    /** Returns once the topic takes records. */
    public void createTopic(String name, int partitions, Map<String, String> configs) {
        topics().create(name, partitions, configs);
    }

    /** Stops the broker and deletes its data. */
    @Override
    public void close() {
        try {
            admin.close(Duration.ZERO);
        } finally {
            node.stop();
        }
    }
}
