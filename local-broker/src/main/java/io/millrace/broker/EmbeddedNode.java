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
import java.util.Map;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;

/** A KRaft broker, controller or both, in this JVM. */
final class EmbeddedNode implements Node {
    private static final String HOST = "127.0.0.1";
    private static final String SETTINGS_FILE = "server.properties";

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
            Path data = directory.path().resolve(DATA);
            Properties settings = NodeSettings.of(broker, controller, data, overrides);
            Path file = directory.path().resolve(SETTINGS_FILE);
            try (OutputStream out = Files.newOutputStream(file)) {
                settings.store(out, null);
            }
            String initialData = overrides.get(NodeSettings.INITIAL_DATA);
            if (initialData != null) {
                DataFiles.copyWithoutIndexes(Path.of(initialData), data);
                return resume(directory.path(), broker);
            }
            format(
                    file,
                    overrides.getOrDefault(
                            NodeSettings.CLUSTER_ID, Uuid.randomUuid().toString()));
            return serve(
                    directory, settings, "controller".equals(overrides.get(NodeSettings.ROLES)) ? controller : broker);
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
        NodeSettings.spareExistingData(settings);
        if (NodeSettings.COMBINED.equals(settings.getProperty(NodeSettings.ROLES))) {
            unregister(settings);
        }
        return serve(new TemporaryDirectory(directory), settings, bootstrapServers);
    }

    /**
     * Tells the controller alone that the killed broker is gone, as a controller in a process of its own would have
     * noticed. Otherwise the new broker coordinates transactions while the old one is being fenced, and Kafka 4.4.0 then
     * drops their markers: it takes a partition without a leader for a deleted one.
     */
    private static void unregister(Properties settings) {
        String address = settings.getProperty(NodeSettings.VOTERS).substring("1@".length());
        var alone = new Properties();
        alone.putAll(settings);
        alone.put(NodeSettings.ROLES, "controller");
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

    private static void format(Path file, String clusterId) throws IOException {
        var report = new ByteArrayOutputStream();
        String[] arguments = {"format", "--cluster-id=" + clusterId, "--config=" + file};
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
