package io.millrace.bench.workload;

import io.millrace.api.LosslessSerde;
import io.millrace.bench.data.Json;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.state.StoreBuilder;

/** Where a workload reads and writes. */
public final class Ports {
    public static final String LEFT = "left";
    public static final String RIGHT = "right";
    public static final String OUTPUT = "output";

    public static final Serde<String> TEXT = Serdes.String();

    /** Longer than any input, so that an engine without watermarks loses nothing, and all do the same work. */
    public static final Duration LONG_GRACE = Duration.ofDays(30);

    /** The system property that declares the JSON serdes lossless. */
    public static final String LOSSLESS = "bench.lossless";

    private final StreamsBuilder builder;
    private final Consumer<KStream<String, ?>> observer;

    /** {@code observer} may attach to each input. It does so before the workload, so it sees each record first. */
    public Ports(StreamsBuilder builder, Consumer<KStream<String, ?>> observer) {
        this.builder = builder;
        this.observer = observer;
    }

    /** A null, which deletes a row, stays a null. */
    public static <T> Serde<T> json(Class<T> type) {
        Serde<T> serde = Serdes.serdeFrom(
                (topic, value) -> value == null ? null : Json.write(value),
                (topic, bytes) -> bytes == null ? null : Json.read(bytes, type));
        return Boolean.getBoolean(LOSSLESS) ? LosslessSerde.of(serde) : serde;
    }

    public KStream<String, String> left() {
        return left(TEXT);
    }

    public <V> KStream<String, V> left(Serde<V> values) {
        return input(LEFT, values);
    }

    KStream<String, String> right() {
        return right(TEXT);
    }

    public <V> KStream<String, V> right(Serde<V> values) {
        return input(RIGHT, values);
    }

    /** For a step that answers each record once, but later: the observer sees the answers in place of the input. */
    public KStream<String, String> leftThrough(UnaryOperator<KStream<String, String>> step) {
        KStream<String, String> answers = step.apply(builder.stream(LEFT, Consumed.with(TEXT, TEXT)));
        observer.accept(answers);
        return answers;
    }

    public void addStore(StoreBuilder<?> store) {
        builder.addStateStore(store);
    }

    public <K, V> void output(KStream<K, V> results, Serde<K> keys, Serde<V> values) {
        results.to(OUTPUT, Produced.with(keys, values));
    }

    private <V> KStream<String, V> input(String topic, Serde<V> values) {
        KStream<String, V> input = builder.stream(topic, Consumed.with(TEXT, values));
        observer.accept(input);
        return input;
    }
}
