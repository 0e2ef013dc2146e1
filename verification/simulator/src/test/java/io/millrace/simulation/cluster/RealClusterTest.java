package io.millrace.simulation.cluster;

import io.millrace.broker.LocalBroker;
import io.millrace.kafka.Clients;
import io.millrace.kafka.ClusterAdmin;
import io.millrace.kafka.InputBudget;
import io.millrace.kafka.KafkaClients;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.streams.KafkaClientSupplier;
import org.apache.kafka.streams.StreamsConfig;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;

class RealClusterTest extends ClusterContract {
    private static LocalBroker broker;

    private final StreamsConfig config =
            new StreamsConfig(Map.of("application.id", id, "bootstrap.servers", broker.bootstrapServers()));
    private final Clients engine = new KafkaClients(
            config, config.getKafkaClientSupplier(), id, UUID.randomUUID(), false, InputBudget.OF_PROCESS);

    @BeforeAll
    static void startABrokerThatCompacts() {
        broker = LocalBroker.start(Map.of("log.cleaner.backoff.ms", "100"));
    }

    @AfterAll
    static void stopBroker() {
        broker.close();
    }

    @AfterEach
    void closeAdmin() {
        engine.close();
    }

    @Override
    KafkaClientSupplier clients() {
        return config.getKafkaClientSupplier();
    }

    @Override
    String bootstrapServers() {
        return broker.bootstrapServers();
    }

    @Override
    ClusterAdmin admin() {
        return engine.admin();
    }

    @Override
    void createTopic(String name, int partitions, Map<String, String> config) {
        broker.createTopic(name, partitions, config);
    }

    @Override
    void waitAMoment() {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
    }
}
