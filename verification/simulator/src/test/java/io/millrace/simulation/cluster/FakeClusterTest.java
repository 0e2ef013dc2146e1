package io.millrace.simulation.cluster;

import io.millrace.kafka.ClusterAdmin;
import java.util.Map;
import org.apache.kafka.streams.KafkaClientSupplier;

class FakeClusterTest extends ClusterContract {
    private final Timeline time = new Timeline(1);
    private final FakeCluster cluster = new FakeCluster(time);

    @Override
    KafkaClientSupplier clients() {
        return new FakeClientSupplier(cluster, Link.SOUND);
    }

    @Override
    String bootstrapServers() {
        return "simulated:9092";
    }

    @Override
    ClusterAdmin admin() {
        return new FakeAdmin(cluster, Link.SOUND, id);
    }

    @Override
    void createTopic(String name, int partitions, Map<String, String> config) {
        cluster.createTopic(name, partitions, config);
    }

    @Override
    void waitAMoment() {
        time.runFor(20);
        cluster.compact();
    }
}
