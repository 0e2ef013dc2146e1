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
import org.apache.kafka.streams.kstream.TimeWindowedKStream;
import org.apache.kafka.streams.kstream.UnlimitedWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.Windows;
import org.apache.kafka.streams.state.WindowStore;

/** A grouped stream in windows that follow from a record's timestamp alone. */
final class FixedWindowedStream<K, V> implements TimeWindowedKStream<K, V> {
    private final GroupedStream<K, V> grouped;
    private final Windows<?> windows;
    private EmitStrategy emit = EmitStrategy.onWindowUpdate();

    FixedWindowedStream(GroupedStream<K, V> grouped, Windows<?> windows) {
        this.grouped = grouped;
        this.windows = windows;
    }

    @Override
    public KTable<Windowed<K>, Long> count(Named named) {
        return grouped.counted(new FixedWindowing<>(windows, emit), named, Materialized.with(null, null));
    }

    @Override
    public KTable<Windowed<K>, Long> count(
            Named named, Materialized<K, Long, WindowStore<Bytes, byte[]>> materialized) {
        return grouped.counted(new FixedWindowing<>(windows, emit), named, grouped.skippingANumber(materialized));
    }

    @Override
    public KTable<Windowed<K>, V> reduce(
            Reducer<V> reducer, Named named, Materialized<K, V, WindowStore<Bytes, byte[]>> materialized) {
        return grouped.reduced(new FixedWindowing<>(windows, emit), reducer, named, materialized);
    }

    @Override
    public <VOut> KTable<Windowed<K>, VOut> aggregate(
            Initializer<VOut> initializer,
            Aggregator<? super K, ? super V, VOut> aggregator,
            Named named,
            Materialized<K, VOut, WindowStore<Bytes, byte[]>> materialized) {
        return grouped.aggregated(new FixedWindowing<>(windows, emit), initializer, aggregator, named, materialized);
    }

    @Override
    public TimeWindowedKStream<K, V> emitStrategy(EmitStrategy emitStrategy) {
        Objects.requireNonNull(emitStrategy, "emitStrategy must not be null");
        if (windows instanceof UnlimitedWindows && emitStrategy.type() == EmitStrategy.StrategyType.ON_WINDOW_CLOSE) {
            throw new IllegalArgumentException("UnlimitedWindows never close, so they cannot emit ON_WINDOW_CLOSE.");
        }
        emit = emitStrategy;
        return this;
    }
}
