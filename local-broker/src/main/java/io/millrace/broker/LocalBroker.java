package io.millrace.broker;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;

/**
 * A real Kafka cluster on free loopback ports, with its data in temporary directories. It has one node, unless it comes
 * from {@link #cluster}.
 *
 * <p>It supports transactions, creates no topic by itself, and neither expires nor compacts records, so it can hold
 * records with old timestamps.
 */
public final class LocalBroker implements AutoCloseable {
    /** The brokers in the order of their ids, and then the controller if it is a node of its own. */
    private final List<Node> nodes;

    private final int brokers;
    private final String bootstrapServers;
    private final Admin admin;

    private LocalBroker(Node node) {
        this(List.of(node), 1);
    }

    private LocalBroker(List<Node> nodes, int brokers) {
        this.nodes = nodes;
        this.brokers = brokers;
        this.bootstrapServers =
                nodes.stream().limit(brokers).map(Node::bootstrapServers).collect(Collectors.joining(","));
        this.admin = Admin.create(Map.of(AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG, bootstrapServers));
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

    /** As {@link #start(Map)}, with the topics, groups and transactions that {@link #copyFilesTo} took from a lone broker. */
    public static LocalBroker startFrom(Path copy, Map<String, String> settings) {
        var all = new HashMap<>(settings);
        all.put(NodeSettings.INITIAL_DATA, copy.resolve("1").toAbsolutePath().toString());
        return start(all);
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
        return new LocalBroker(ForkedNode.start(settings, jvmOptions));
    }

    /**
     * Starts brokers with the ids 1 to {@code brokers}, and a controller, each in a small process of its own. With three
     * or more, every topic has three replicas and needs two in sync, offsets and the transaction log included. A broker
     * that is silent for 3 s loses its partitions. The settings go to every node, and replace or add to the usual ones.
     */
    public static LocalBroker cluster(int brokers, Map<String, String> settings) {
        if (brokers < 1) {
            throw new IllegalArgumentException("A cluster needs a broker, but was given " + brokers + ".");
        }
        return new LocalBroker(ForkedCluster.start(brokers, settings), brokers);
    }

    /** The number of brokers. Their ids count from 1. */
    public int brokers() {
        return brokers;
    }

    /** The process of the broker with that id. */
    public BrokerProcess process(int id) {
        if (id < 1 || id > brokers) {
            throw new IllegalArgumentException("The brokers' ids are 1 to %d, not %d.".formatted(brokers, id));
        }
        if (!(nodes.get(id - 1) instanceof BrokerProcess process)) {
            throw new IllegalStateException("A broker in this JVM has no process of its own. Start it with fork().");
        }
        return process;
    }

    /** Kills the first broker's process, and returns once a new one serves the same data on the same port. */
    public void killAndRestart() {
        process(1).kill();
        process(1).restart();
    }

    /** The directory that holds the partitions of the broker with that id. */
    public Path logDirectory(int id) {
        return nodes.get(id - 1).directory().resolve(Node.DATA);
    }

    /**
     * Copies each broker's data as it is, into a directory named by its id, for Kafka's {@code DumpLogSegments} or for
     * {@link #startFrom}.
     */
    public void copyFilesTo(Path target) throws IOException {
        for (int id = 1; id <= brokers; id++) {
            DataFiles.copyWithoutIndexes(logDirectory(id), target.resolve(Integer.toString(id)));
        }
    }

    public String bootstrapServers() {
        return bootstrapServers;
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
            if (nodes.size() > 1) {
                // The data is about to go, and brokers that stop in turn would each complain of the others.
                nodes.forEach(node -> ((BrokerProcess) node).kill());
            }
            nodes.forEach(Node::stop);
        }
    }
}
