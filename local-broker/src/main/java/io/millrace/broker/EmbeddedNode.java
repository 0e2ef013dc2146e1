package io.millrace.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;

/** A combined KRaft broker and controller in this JVM. */
final class EmbeddedNode implements Node {
    private static final String HOST = "127.0.0.1";
    private static final String SETTINGS_FILE = "server.properties";
    private static final String NEVER_MS = Long.toString(Duration.ofDays(365).toMillis());

    private final TemporaryDirectory directory;
    private final KafkaRaftServer server;
    private final String bootstrapServers;
    private boolean stopped;

    private EmbeddedNode(TemporaryDirectory directory, KafkaRaftServer server, String bootstrapServers) {
        this.directory = directory;
        this.server = server;
        this.bootstrapServers = bootstrapServers;
    }

    static EmbeddedNode start(Map<String, String> overrides) throws IOException {
        String broker;
        String controller;
        // Both are held at once so that the two ports differ.
        try (var first = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                var second = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            broker = HOST + ":" + first.getLocalPort();
            controller = HOST + ":" + second.getLocalPort();
        }
        var directory = TemporaryDirectory.create("millrace-broker-");
        try {
            Properties settings = settings(broker, controller, directory.path().resolve("data"));
            overrides.forEach((name, value) -> settings.merge(
                    name, value, (usual, given) -> name.equals("listeners") ? usual + "," + given : given));
            format(settings, directory.path().resolve(SETTINGS_FILE));
            return serve(directory, settings, broker);
        } catch (Throwable e) {
            // After Ctrl-C this is an Error: one of the broker's classes adds a shutdown hook as it loads.
            directory.close();
            throw e;
        }
    }

    /** Takes over the files and ports of a node whose process was killed. */
    static EmbeddedNode resume(Path directory, String bootstrapServers) throws IOException {
        var settings = new Properties();
        try (InputStream in = Files.newInputStream(directory.resolve(SETTINGS_FILE))) {
            settings.load(in);
        }
        // This broker is not empty, so the deleters must not have their first run either.
        settings.put("log.initial.task.delay.ms", settings.getProperty("log.retention.check.interval.ms"));
        if (NEVER_MS.equals(settings.getProperty("log.cleaner.backoff.ms"))) {
            settings.put("log.cleaner.enable", "false");
        }
        unregister(settings);
        return serve(new TemporaryDirectory(directory), settings, bootstrapServers);
    }

    /**
     * Tells the controller alone that the killed broker is gone, as a controller in a process of its own would have
     * noticed. Otherwise the new broker coordinates transactions while the old one is being fenced, and Kafka 4.4.0 then
     * drops their markers: it takes a partition without a leader for a deleted one.
     */
    private static void unregister(Properties settings) {
        String address = settings.getProperty("controller.quorum.voters").substring("1@".length());
        var alone = new Properties();
        alone.putAll(settings);
        alone.put("process.roles", "controller");
        alone.put("listeners", "CONTROLLER://" + address);
        var controller = new KafkaRaftServer(KafkaConfig.fromProps(alone, false), Time.SYSTEM);
        controller.startup();
        try (Admin admin = Admin.create(Map.of(AdminClientConfig.BOOTSTRAP_CONTROLLERS_CONFIG, address))) {
            Topics.await(admin.unregisterBroker(1).all());
        } finally {
            controller.shutdown();
            controller.awaitShutdown();
        }
    }

    private static EmbeddedNode serve(TemporaryDirectory directory, Properties settings, String bootstrapServers) {
        var server = new KafkaRaftServer(KafkaConfig.fromProps(settings, false), Time.SYSTEM);
        server.startup();
        return new EmbeddedNode(directory, server, bootstrapServers);
    }

    @Override
    public Path directory() {
        return directory.path();
    }

    private static Properties settings(String broker, String controller, Path data) {
        var settings = new Properties();
        settings.put("process.roles", "broker,controller");
        settings.put("node.id", "1");
        settings.put("controller.quorum.voters", "1@" + controller);
        settings.put("controller.listener.names", "CONTROLLER");
        settings.put("listeners", "PLAINTEXT://" + broker + ",CONTROLLER://" + controller);
        settings.put("log.dirs", data.toString());
        settings.put("auto.create.topics.enable", "false");

        // Internal topics must fit one node, and few partitions are quicker to create.
        settings.put("offsets.topic.replication.factor", "1");
        settings.put("offsets.topic.num.partitions", "1");
        settings.put("transaction.state.log.replication.factor", "1");
        settings.put("transaction.state.log.min.isr", "1");
        settings.put("transaction.state.log.num.partitions", "1");
        settings.put("share.coordinator.state.topic.replication.factor", "1");
        settings.put("share.coordinator.state.topic.min.isr", "1");

        // Groups form at once, and clients may ask for a dead member or transaction to be noticed soon.
        settings.put("group.initial.rebalance.delay.ms", "0");
        settings.put("group.min.session.timeout.ms", "500");
        settings.put("transaction.abort.timed.out.transaction.cleanup.interval.ms", "1000");
        settings.put("broker.heartbeat.interval.ms", "500");
        settings.put("controlled.shutdown.enable", "false");

        // Replayed history is older than any retention, including what window changelogs set for themselves.
        // Both deleters therefore run once, on the empty broker, and not again.
        settings.put("log.retention.ms", "-1");
        settings.put("log.initial.task.delay.ms", "0");
        settings.put("log.retention.check.interval.ms", NEVER_MS);
        settings.put("log.cleaner.backoff.ms", NEVER_MS);
        // The default takes 128 MB of the heap that the broker shares with its user.
        settings.put("log.cleaner.dedupe.buffer.size", Integer.toString(4 << 20));
        settings.put("log.segment.delete.delay.ms", "1000");
        return settings;
    }

    private static void format(Properties settings, Path file) throws IOException {
        try (OutputStream out = Files.newOutputStream(file)) {
            settings.store(out, null);
        }
        var report = new ByteArrayOutputStream();
        String[] arguments = {"format", "--cluster-id=" + Uuid.randomUuid(), "--config=" + file};
        if (StorageTool.execute(arguments, new PrintStream(report, true, UTF_8)) != 0) {
            throw new IOException("Cannot format the broker's storage: " + report.toString(UTF_8));
        }
    }

    @Override
    public String bootstrapServers() {
        return bootstrapServers;
    }

    @Override
    public synchronized void stop() {
        if (stopped) {
            return;
        }
        stopped = true;
        try (directory) {
            server.shutdown();
            server.awaitShutdown();
        }
    }
}
