package io.millrace.frameworks.quarkus;

import io.millrace.frameworks.Cluster;
import io.quarkus.test.common.QuarkusTestResourceLifecycleManager;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;

/** Gives the application a broker with its input. The broker ends with this JVM. */
public class Broker implements QuarkusTestResourceLifecycleManager {
    @Override
    public Map<String, String> start() {
        Cluster.createTopics("lines", "totals");
        Cluster.send("lines", "to be", "be");
        Path state = Path.of("target", "state", UUID.randomUUID().toString()).toAbsolutePath();
        return Map.of("kafka.bootstrap.servers", Cluster.address(), "kafka-streams.state.dir", state.toString());
    }

    @Override
    public void stop() {}
}
