package io.millrace.dsl;

import java.util.Objects;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.Aggregator;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Initializer;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Merger;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Reducer;
import org.apache.kafka.streams.kstream.SessionWindowedKStream;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.state.SessionStore;

/** A grouped stream in sessions. */
final class SessionWindowedStream<K, V> implements SessionWindowedKStream<K, V> {
    private final GroupedStream<K, V> grouped;
    private final SessionWindows windows;
    private EmitStrategy emit = EmitStrategy.onWindowUpdate();

    SessionWindowedStream(GroupedStream<K, V> grouped, SessionWindows windows) {
        this.grouped = grouped;
        this.windows = windows;
    }

    @Override
    public KTable<Windowed<K>, Long> count(Named named) {
        return grouped.counted(counting(), named, Materialized.with(null, null));
    }

    @Override
    public KTable<Windowed<K>, Long> count(
            Named named, Materialized<K, Long, SessionStore<Bytes, byte[]>> materialized) {
        return grouped.counted(counting(), named, grouped.skippingANumber(materialized));
    }

    private SessionWindowing<K, Long> counting() {
        return new SessionWindowing<K, Long>(windows, (key, first, second) -> first + second, emit);
    }

    @Override
    public KTable<Windowed<K>, V> reduce(
            Reducer<V> reducer, Named named, Materialized<K, V, SessionStore<Bytes, byte[]>> materialized) {
        Merger<K, V> merger = (key, first, second) -> first == null ? second : reducer.apply(first, second);
        return grouped.reduced(new SessionWindowing<K, V>(windows, merger, emit), reducer, named, materialized);
    }

    @Override
    public <VOut> KTable<Windowed<K>, VOut> aggregate(
            Initializer<VOut> initializer,
            Aggregator<? super K, ? super V, VOut> aggregator,
            Merger<? super K, VOut> sessionMerger,
            Named named,
            Materialized<K, VOut, SessionStore<Bytes, byte[]>> materialized) {
        Objects.requireNonNull(sessionMerger, "sessionMerger must not be null");
        return grouped.aggregated(
                new SessionWindowing<K, VOut>(windows, sessionMerger, emit),
                initializer,
                aggregator,
                named,
                materialized);
    }

    @Override
    public SessionWindowedKStream<K, V> emitStrategy(EmitStrategy emitStrategy) {
        emit = Objects.requireNonNull(emitStrategy, "emitStrategy must not be null");
        return this;
    }
}
