package io.millrace.frameworks.quarkus;

import io.millrace.frameworks.Cluster;
import io.quarkus.test.common.QuarkusTestResourceLifecycleManager;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;

/** Gives the application a broker with its input. The broker ends with this JVM. */
public class Broker implements QuarkusTestResourceLifecycleManager {
    static final int CONSOLE_PORT = freePort();

    @Override
    public Map<String, String> start() {
        Cluster.createTopics("lines", "totals");
        Cluster.send("lines", "to be", "be");
        Path state = Path.of("target", "state", UUID.randomUUID().toString()).toAbsolutePath();
        return Map.of(
                "kafka.bootstrap.servers",
                Cluster.address(),
                "kafka-streams.state.dir",
                state.toString(),
                "kafka-streams.millrace.console.port",
                Integer.toString(CONSOLE_PORT));
    }

    private static int freePort() {
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void stop() {}
}
