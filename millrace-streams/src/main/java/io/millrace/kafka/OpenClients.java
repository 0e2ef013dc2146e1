package io.millrace.kafka;

import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.streams.ClientInstanceIds;
import org.jspecify.annotations.Nullable;

/** The clients that are open, for the few calls that other threads may make on them. */
final class OpenClients {
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(5);

    private final Map<String, Consumer<?, ?>> consumers = new ConcurrentHashMap<>();
    private final Map<String, Producer<?, ?>> producers = new ConcurrentHashMap<>();
    /** The ids of the producers that the live processing threads have, or will have. */
    private final Set<String> threadProducers = ConcurrentHashMap.newKeySet();

    private final Admin admin;
    private final @Nullable AwaitedProducerMetrics awaited;
    private volatile boolean abandoned;

    /** One client's place among them. */
    final class Entry {
        private final Runnable removal;

        private Entry(Runnable removal) {
            this.removal = removal;
        }

        void remove() {
            removal.run();
        }

        boolean isAbandoned() {
            return abandoned;
        }

        Duration closeTimeout() {
            return abandoned ? Duration.ZERO : CLOSE_TIMEOUT;
        }
    }

    private record InstanceIds(
            @Nullable Uuid admin, Map<String, Uuid> consumerInstanceIds, Map<String, Uuid> producerInstanceIds)
            implements ClientInstanceIds {
        @Override
        public Uuid adminInstanceId() {
            if (admin == null) {
                throw new IllegalStateException(
                        "The admin client has no instance id, because enable.metrics.push is false.");
            }
            return admin;
        }
    }

    /** @param awaited null if the application makes its own producers, whose metrics cannot be foreseen */
    OpenClients(Admin admin, @Nullable AwaitedProducerMetrics awaited) {
        this.awaited = awaited;
        this.admin = admin;
    }

    Entry add(String id, Consumer<?, ?> consumer) {
        consumers.put(id, consumer);
        return new Entry(() -> consumers.remove(id));
    }

    /** For the consumer that a processing thread has for all its life. */
    Entry add(String id, Consumer<?, ?> consumer, String producerId) {
        Entry entry = add(id, consumer);
        threadProducers.add(producerId);
        return new Entry(() -> {
            threadProducers.remove(producerId);
            entry.remove();
        });
    }

    Entry add(String id, Producer<?, ?> producer) {
        producers.put(id, producer);
        if (abandoned) {
            producer.close(Duration.ZERO);
        }
        return new Entry(() -> producers.remove(id, producer));
    }

    Map<MetricName, Metric> metrics() {
        Map<MetricName, Metric> all = new LinkedHashMap<>(admin.metrics());
        consumers.values().forEach(consumer -> all.putAll(consumer.metrics()));
        for (String id : threadProducers) {
            if (awaited != null && !producers.containsKey(id)) {
                all.putAll(awaited.of(id, () -> producers.get(id)));
            }
        }
        producers.values().forEach(producer -> all.putAll(producer.metrics()));
        return all;
    }

    ClientInstanceIds instanceIds(Duration timeout) {
        long startNanos = System.nanoTime();
        Supplier<Duration> left = () -> {
            Duration remaining = timeout.minusNanos(System.nanoTime() - startNanos);
            return remaining.isNegative() ? Duration.ZERO : remaining;
        };
        Optional<Uuid> adminId = idOf("the admin client", () -> admin.clientInstanceId(left.get()));
        Map<String, Uuid> ofConsumers = new HashMap<>();
        Map<String, Uuid> ofProducers = new HashMap<>();
        consumers.forEach((name, consumer) -> {
            // A restore consumer talks to the brokers only while it restores, so it may never learn its id.
            if (!name.endsWith(ClientNames.RESTORE_CONSUMER)) {
                idOf(name, () -> consumer.clientInstanceId(left.get())).ifPresent(id -> ofConsumers.put(name, id));
            }
        });
        producers.forEach((name, producer) ->
                idOf(name, () -> producer.clientInstanceId(left.get())).ifPresent(id -> ofProducers.put(name, id)));
        return new InstanceIds(adminId.orElse(null), Map.copyOf(ofConsumers), Map.copyOf(ofProducers));
    }

    private static Optional<Uuid> idOf(String client, Supplier<@Nullable Uuid> ask) {
        try {
            return Optional.of(Optional.ofNullable(ask.get())
                    .orElseThrow(() -> new TimeoutException(
                            "The brokers gave no instance id for %s in time. Check that they collect client metrics."
                                    .formatted(client))));
        } catch (IllegalStateException metricsAreNotPushed) {
            return Optional.empty();
        }
    }

    void abandon() {
        abandoned = true;
        consumers.values().forEach(Consumer::wakeup);
        producers.values().forEach(producer -> producer.close(Duration.ZERO));
        admin.close(Duration.ZERO);
    }
}
