package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.broker.Topics;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.internals.KafkaFutureImpl;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Commits go on when the brokers or the application's own code are slow. */
class SlowCommitTest {
    private static final int TRANSACTION_TIMEOUT_MS = 3_000;
    private static final int QUOTA_BYTES_PER_SECOND = 500_000;

    @RegisterExtension
    final Scene scene = new Scene();

    @ParameterizedTest
    @EnumSource
    void aBacklogTooLargeForOneTransactionPassesAProducerQuota(Guarantee guarantee) {
        // A short memory leaves no credit for a first burst.
        scene.startOwnBroker(Map.of("quota.window.num", "2"));
        guarantee.applyTo(scene);
        scene.settings.putAll(Map.of(
                "producer.transaction.timeout.ms",
                TRANSACTION_TIMEOUT_MS,
                "commit.interval.ms",
                1_000,
                "compression.type",
                "none"));
        scene.topics(1);
        String load = "x".repeat(1_000);
        scene.feed(IntStream.range(0, 3_000)
                .mapToObj(i -> new ProducerRecord<>(scene.in, "w" + i % 10, load))
                .toList());
        limitEveryProducer();
        StreamsBuilder builder = new StreamsBuilder();
        builder.<String, String>stream(scene.in)
                .repartition()
                .groupByKey()
                .count()
                .toStream()
                .mapValues(count -> count.toString())
                .to(scene.out);

        KafkaStreams streams = scene.start(builder.build(), "a");

        eventually(() -> assertThat(streams.metrics().values())
                .anyMatch(metric -> metric.metricName().name().equals("produce-throttle-time-max")
                        && (double) metric.metricValue() > 0));
        scene.awaitDrained();
        scene.awaitTotals(10, 300);
    }

    private void limitEveryProducer() {
        Map<String, String> anyClient = new HashMap<>();
        anyClient.put(ClientQuotaEntity.CLIENT_ID, null);
        var rate = new ClientQuotaAlteration.Op("producer_byte_rate", (double) QUOTA_BYTES_PER_SECOND);
        Topics.await(scene.broker()
                .admin()
                .alterClientQuotas(List.of(new ClientQuotaAlteration(new ClientQuotaEntity(anyClient), List.of(rate))))
                .all());
    }

    @Test
    void slowRecordsThatOutlastTheTransactionTimeoutAreProcessedOnce() {
        Guarantee.EXACTLY_ONCE.applyTo(scene);
        scene.settings.put("producer.transaction.timeout.ms", TRANSACTION_TIMEOUT_MS);
        scene.topics(1);
        int quick = 3_000;
        List<String> numbers =
                IntStream.range(0, quick + 15).mapToObj(Integer::toString).toList();
        Scene.send(scene.in, numbers.toArray(String[]::new));
        List<String> processed = new CopyOnWriteArrayList<>();
        StreamsBuilder builder = new StreamsBuilder();
        builder.<String, String>stream(scene.in)
                .peek((key, number) -> {
                    processed.add(number);
                    if (Integer.parseInt(number) >= quick) {
                        SlowProcess.work(Duration.ofMillis(TRANSACTION_TIMEOUT_MS / 10));
                    }
                })
                .to(scene.out);

        scene.start(builder.build(), "a");

        scene.awaitDrained();
        eventually(() -> assertThat(Scene.values(scene.out)).isEqualTo(numbers));
        assertThat(processed).isEqualTo(numbers);
    }

    @ParameterizedTest
    @EnumSource
    void commitsGoOnWhileNoTopicCanBeDescribed(Guarantee guarantee) {
        guarantee.applyTo(scene);
        scene.topics(2);
        AtomicBoolean hung = new AtomicBoolean();
        scene.start(
                scene.counting(),
                "a",
                InterceptedClients.describing(topic -> hung.get() ? new KafkaFutureImpl<>() : topic));

        for (int total = 1; total <= 4; total++) {
            scene.sendWords(10, 1);
            scene.awaitDrained();
            scene.awaitTotals(10, total);
            hung.set(true);
        }
    }
}
