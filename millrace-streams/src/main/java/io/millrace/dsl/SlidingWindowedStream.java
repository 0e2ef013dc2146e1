package io.millrace.dsl;

import java.util.Objects;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.Aggregator;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Initializer;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Reducer;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.TimeWindowedKStream;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.state.WindowStore;

/** A grouped stream in sliding windows. */
final class SlidingWindowedStream<K, V> implements TimeWindowedKStream<K, V> {
    private final GroupedStream<K, V> grouped;
    private final SlidingWindows windows;
    private EmitStrategy emit = EmitStrategy.onWindowUpdate();

    SlidingWindowedStream(GroupedStream<K, V> grouped, SlidingWindows windows) {
        this.grouped = grouped;
        this.windows = windows;
    }

    @Override
    public KTable<Windowed<K>, Long> count(Named named) {
        return count(named, Materialized.with(null, null));
    }

    @Override
    public KTable<Windowed<K>, Long> count(
            Named named, Materialized<K, Long, WindowStore<Bytes, byte[]>> materialized) {
        return grouped.counted(new SlidingWindowing<>(windows, emit), named, materialized);
    }

    @Override
    public KTable<Windowed<K>, V> reduce(
            Reducer<V> reducer, Named named, Materialized<K, V, WindowStore<Bytes, byte[]>> materialized) {
        return grouped.reduced(new SlidingWindowing<>(windows, emit), reducer, named, materialized);
    }

    @Override
    public <VOut> KTable<Windowed<K>, VOut> aggregate(
            Initializer<VOut> initializer,
            Aggregator<? super K, ? super V, VOut> aggregator,
            Named named,
            Materialized<K, VOut, WindowStore<Bytes, byte[]>> materialized) {
        return grouped.aggregated(new SlidingWindowing<>(windows, emit), initializer, aggregator, named, materialized);
    }

    @Override
    public TimeWindowedKStream<K, V> emitStrategy(EmitStrategy emitStrategy) {
        emit = Objects.requireNonNull(emitStrategy, "emitStrategy must not be null");
        return this;
    }
}
