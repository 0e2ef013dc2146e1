package io.millrace.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.errors.LogAndContinueProcessingExceptionHandler;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.Test;

class AsyncTest {
    private final StreamsBuilder builder = new StreamsBuilder();
    private final KStream<String, String> in = builder.stream("in", Rig.STRINGS);

    /** By value, the latest call. */
    private final Map<String, CompletableFuture<String>> calls = new HashMap<>();

    private final List<String> made = new ArrayList<>();

    private CompletionStage<String> call(String key, String value) {
        made.add(value);
        calls.put(value, new CompletableFuture<>());
        return calls.get(value);
    }

    private void answer(String... values) {
        Arrays.stream(values).forEach(value -> calls.get(value).complete(value.toUpperCase(Locale.ROOT)));
    }

    @Test
    void keysOverlapAndEachKeepsItsOrder() {
        Async.mapValues(in, this::call, 10, Named.as("call")).to("out", Rig.TEXT);
        try (Rig rig = new Rig(builder, false)) {
            rig.pipe("a", "a1", 1);
            rig.pipe("a", "a2", 2);
            rig.pipe("b", "b1", 3);
            rig.pipe(null, "n1", 4);
            rig.pipe(null, "n2", 5);
            assertThat(made).containsExactly("a1", "b1", "n1", "n2");
            assertThat(rig.metric("calls-in-flight")).isEqualTo(4);
            answer("n2", "b1");
            assertThat(rig.out()).containsExactly("null=N2@5", "b=B1@3");
            answer("a1");
            assertThat(rig.out()).containsExactly("a=A1@1");
            answer("a2", "n1");
            assertThat(rig.out()).containsExactly("a=A2@2", "null=N1@4");
            assertThat(rig.metric("calls-pending-bytes")).isZero();
        }
    }

    @Test
    void noMoreThanTheLimitAreInFlight() {
        Async.mapValues(in, this::call, 2, Named.as("call")).to("out", Rig.TEXT);
        try (Rig rig = new Rig(builder, false)) {
            List.of("a", "b", "c", "d", "e").forEach(key -> rig.pipe(key, key, 1));
            assertThat(made).containsExactly("a", "b");
            answer("b");
            assertThat(rig.out()).containsExactly("b=B@1");
            assertThat(made).containsExactly("a", "b", "c");
        }
    }

    @Test
    void aCallThatAnswersAtOnceLogsNothing() {
        Async.mapValues(in, (key, value) -> CompletableFuture.completedFuture(value + "!"), 1, Named.as("call"))
                .to("out", Rig.TEXT);
        try (Rig rig = new Rig(builder, false)) {
            rig.pipe("a", "x", 1);
            assertThat(rig.out()).containsExactly("a=x!@1");
            assertThat(rig.driver.producedTopicNames()).containsExactly("out");
        }
        assertThat(builder.build().describe().toString()).contains("Processor: call (stores: [call-pending])");
    }

    @Test
    void theNextOwnerCallsAgainWithTheSameTokenAndHeaders() {
        Map<String, Set<String>> tokens = new HashMap<>();
        Async.mapValues(
                        in.flatMapValues(value -> List.of(value + 1, value + 2)),
                        (key, value, token) -> {
                            tokens.computeIfAbsent(value, first -> new HashSet<>())
                                    .add(token);
                            return call(key, value);
                        },
                        AsyncOptions.maxInFlight(10).withSerdes(Serdes.String(), Serdes.String()),
                        Named.as("call"))
                .to("out", Rig.TEXT);
        try (Rig rig = new Rig(builder, true)) {
            Headers headers = new RecordHeaders().add("trace", new byte[] {7});
            rig.topic("in").pipeInput(new TestRecord<>("a", "x", headers, 5L));
            CompletableFuture<String> abandoned = calls.get("x1");
            assertThat(rig.out()).isEmpty();
            assertThat(made).containsExactly("x1", "x1");
            abandoned.complete("stale");
            answer("x1");
            assertThat(rig.records("out")).containsExactly(new TestRecord<>("a", "X1", headers, 5L));
            answer("x2");
            assertThat(rig.out()).containsExactly("a=X2@5");
        }
        assertThat(tokens.get("x1")).hasSize(1).doesNotContainAnyElementsOf(tokens.get("x2"));
    }

    @Test
    void aCallIsRetriedWithBackoffAndThenIsADeadLetter() {
        AsyncOptions<String, String> options = AsyncOptions.maxInFlight(5)
                .withTimeout(Duration.ofSeconds(1))
                .withRetries(2)
                .withBackoff(Duration.ofMillis(100), Duration.ofMillis(150));
        Async.mapValues(
                        in.mapValues(value -> value + "'"),
                        this::call,
                        options.withSerdes(Serdes.String(), Serdes.String()),
                        Named.as("call"))
                .to("out", Rig.TEXT);
        try (Rig rig = new Rig(
                builder,
                false,
                "processing.exception.handler",
                LogAndContinueProcessingExceptionHandler.class,
                "errors.dead.letter.queue.topic.name",
                "dead")) {
            rig.pipe("b", "other", 1);
            answer("other'");
            rig.pipe("a", "x", 2);
            rig.pipe("a", "y", 3);
            calls.get("x'").completeExceptionally(new IOException("503"));
            rig.advance(99);
            assertThat(made).containsExactly("other'", "x'");
            rig.advance(1);
            CompletableFuture<String> tooLate = calls.get("x'");
            rig.advance(1_149);
            tooLate.complete("late");
            assertThat(made).containsExactly("other'", "x'", "x'");
            rig.advance(1_001);
            assertThat(made).containsExactly("other'", "x'", "x'", "x'", "y'");
            assertThat(rig.out()).containsExactly("b=OTHER'@1");
            assertThat(rig.records("dead")).singleElement().satisfies(letter -> {
                assertThat(letter.value()).isEqualTo("x");
                assertThat(letter.headers()
                                .lastHeader("__streams.errors.offset")
                                .value())
                        .asString()
                        .isEqualTo("1");
                assertThat(letter.headers()
                                .lastHeader("__streams.errors.exception")
                                .value())
                        .asString()
                        .isEqualTo("java.util.concurrent.TimeoutException");
            });
            assertThat(rig.metric("calls-retried-total")).isEqualTo(2);
            assertThat(rig.metric("calls-failed-total")).isEqualTo(1);
        }
    }

    @Test
    void aFailureThatIsNotRetriedStopsTheTaskWithItsCause() {
        Async.mapValuesBlocking(
                in,
                (key, value) -> {
                    throw new IOException("no such customer");
                },
                AsyncOptions.maxInFlight(1).withRetryIf(failure -> !(failure instanceof IOException)),
                Named.as("call"));
        try (Rig rig = new Rig(builder, false)) {
            assertThatThrownBy(() -> rig.pipe("a", "x", 1))
                    .isInstanceOf(StreamsException.class)
                    .hasMessageContaining("processor=call, topic=in, partition=0, offset=0")
                    .hasRootCauseMessage("no such customer");
        }
    }

    @Test
    void aWindowBelowWaitsForASlowCall() {
        Async.mapValues(in, this::call, 10, Named.as("call"))
                .groupBy((key, value) -> "all", Grouped.with(Serdes.String(), Serdes.String()))
                .windowedBy(TimeWindows.ofSizeWithNoGrace(Duration.ofMillis(10)))
                .emitStrategy(EmitStrategy.onWindowClose())
                .count()
                .toStream((window, count) -> "from " + window.window().start())
                .mapValues(count -> count.toString())
                .to("out", Rig.TEXT);
        try (Rig rig = new Rig(builder, false)) {
            rig.pipe("a", "slow", 1);
            rig.pipe("b", "b", 2);
            rig.pipe("c", "c", 25);
            answer("b", "c");
            assertThat(rig.out()).isEmpty();
            answer("slow");
            assertThat(rig.out()).containsExactly("from 0=2@2");
        }
    }

    @Test
    void oneStepMayBringMoreThanTheBound() {
        List<String> values =
                IntStream.range(0, 3_000).mapToObj(i -> i + "-".repeat(200)).toList();
        Async.mapValues(
                        in.flatMapValues(value -> values),
                        this::call,
                        AsyncOptions.maxInFlight(4).withSerdes(Serdes.String(), Serdes.String()),
                        Named.as("call"))
                .to("out", Rig.TEXT);
        try (Rig rig = new Rig(builder, false, "millrace.state.heap.bytes", 1 << 20)) {
            rig.pipe("a", "x", 1);
            assertThat(rig.metric("calls-pending-records")).isEqualTo(3_000);
            List<String> results = new ArrayList<>();
            for (String value : values) {
                assertThat(rig.metric("calls-pending-bytes")).isLessThan((1 << 18) + 1_000);
                answer(value);
                rig.records("out").forEach(record -> results.add(record.value()));
            }
            assertThat(results).isEqualTo(values);
        }
    }

    @Test
    void aWrongSerdeFailsAtTheFirstRecord() {
        Async.mapValues(
                in.mapValues(String::length),
                (key, length) -> CompletableFuture.completedFuture(length),
                1,
                Named.as("call"));
        try (Rig rig = new Rig(builder, false, "default.value.serde", Serdes.StringSerde.class)) {
            assertThatThrownBy(() -> rig.pipe("a", "x", 1)).hasStackTraceContaining("AsyncOptions.withSerdes()");
        }
    }

    @Test
    void aValueThatFitsNoTopicIsLoggedInPartsThatDo() {
        String large = "0123456789".repeat(300_000);
        Async.mapValues(
                        in.mapValues(value -> large),
                        this::call,
                        AsyncOptions.maxInFlight(1).withSerdes(Serdes.String(), Serdes.String()),
                        Named.as("call"))
                .to("out", Rig.TEXT);
        try (Rig rig = new Rig(builder, true)) {
            rig.pipe("a", "x", 1);
            assertThat(rig.out()).isEmpty();
            assertThat(made.stream().map(large::equals)).containsExactly(true, true);
            assertThat(rig.records("app-call-pending-changelog").stream()
                            .map(row -> row.value().length()))
                    .hasSizeGreaterThan(3)
                    .allMatch(length -> length < 1_000_000);
            calls.get(large).complete("done");
            assertThat(rig.out()).containsExactly("a=done@1");
            assertThat(rig.driver.getKeyValueStore("call-pending").approximateNumEntries())
                    .isZero();
        }
    }
}
