package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.Async;
import io.millrace.api.AsyncOptions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Calls that do not answer until the test lets them, and that outlast any wait of the test's. */
class AsyncCallsTest {
    private static final int KEYS = 20;

    @RegisterExtension
    final Scene scene = new Scene();

    private final CompletableFuture<Void> recovery = new CompletableFuture<>();

    /** By instance, the tokens that the service has seen. */
    private final Map<String, Set<String>> tokens = new ConcurrentHashMap<>();

    @AfterEach
    void releaseThreads() {
        recovery.complete(null);
    }

    @ParameterizedTest
    @CsvSource({"DEFAULT, true", "EXACTLY_ONCE, false"})
    void noCommitRebalanceOrCloseWaitsForACall(Guarantee guarantee, boolean blocks) {
        guarantee.applyTo(scene);
        scene.settings.put("heartbeat.interval.ms", 100);
        scene.topics(2);
        scene.feed(IntStream.range(0, 3 * KEYS)
                .mapToObj(i -> new ProducerRecord<>(scene.in, "k" + i % KEYS, Integer.toString(i / KEYS)))
                .toList());
        KafkaStreams first = scene.start(calling("a", blocks), "a");
        scene.awaitDrained();
        eventually(() -> assertThat(tokens.get("a")).hasSize(KEYS));

        KafkaStreams second = scene.start(calling("b", blocks), "b");
        Scene.awaitTasks(second, 1);
        assertThat(first.close(Duration.ofMinutes(2))).isTrue();
        eventually(() -> assertThat(tokens.get("b")).isEqualTo(tokens.get("a")));
        assertThat(scene.output()).isEmpty();

        // The calls of the closed instance answer too.
        recovery.complete(null);
        eventually(() -> assertThat(scene.output()).hasSize(3 * KEYS));
        second.close();
        assertThat(scene.output().stream()
                        .collect(Collectors.groupingBy(
                                ConsumerRecord::key, Collectors.mapping(ConsumerRecord::value, Collectors.toList()))))
                .hasSize(KEYS)
                .allSatisfy((key, results) -> assertThat(results).containsExactly("0 by b", "1 by b", "2 by b"));
    }

    @Test
    void aValueThatFitsNoTopicWaitsForItsCallThroughARefusedDeployAndAMove() {
        scene.topics(1);
        Scene.send(scene.in, "x");
        KafkaStreams first = scene.start(measuring(), "a");
        scene.awaitDrained();
        first.close();

        assertThat(scene.failureOf(scene.copy())).hasStackTraceContaining("'call-pending' has state");
        recovery.complete(null);
        scene.start(measuring(), "b");
        eventually(() -> assertThat(Scene.values(scene.out)).isEqualTo(List.of("3000000")));
    }

    private Topology measuring() {
        StreamsBuilder builder = new StreamsBuilder();
        Async.mapValues(
                        builder.<String, String>stream(scene.in).mapValues(value -> value.repeat(3_000_000)),
                        (key, value) -> recovery.thenApply(done -> Integer.toString(value.length())),
                        1,
                        Named.as("call"))
                .to(scene.out);
        return builder.build();
    }

    private Topology calling(String instance, boolean blocks) {
        Async.Call<String, String, String> call = (key, value, token) -> {
            tokens.computeIfAbsent(instance, first -> ConcurrentHashMap.newKeySet())
                    .add(token);
            return recovery.thenApply(done -> value + " by " + instance);
        };
        // A join ignores interrupts, as a socket's read does.
        Async.BlockingWithToken<String, String, String> blocking = (key, value, token) ->
                call.start(key, value, token).toCompletableFuture().join();
        AsyncOptions<String, String> options = AsyncOptions.maxInFlight(100).withTimeout(Duration.ofDays(1));
        StreamsBuilder builder = new StreamsBuilder();
        KStream<String, String> in = builder.stream(scene.in);
        (blocks
                        ? Async.mapValuesBlocking(in, blocking, options, Named.as("call"))
                        : Async.mapValues(in, call, options, Named.as("call")))
                .to(scene.out);
        return builder.build();
    }
}
