package io.millrace.conformance.interpreter;

import io.millrace.conformance.scenario.Operator;
import io.millrace.conformance.scenario.Option;
import io.millrace.conformance.scenario.Option.Argument;
import io.millrace.conformance.scenario.Option.StoreKind;
import io.millrace.conformance.scenario.Option.WindowKind;
import io.millrace.conformance.scenario.Options;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Supplier;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.Aggregator;
import org.apache.kafka.streams.kstream.CogroupedKStream;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Initializer;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KGroupedTable;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Merger;
import org.apache.kafka.streams.kstream.Reducer;
import org.apache.kafka.streams.kstream.SessionWindowedCogroupedKStream;
import org.apache.kafka.streams.kstream.SessionWindowedKStream;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.TimeWindowedCogroupedKStream;
import org.apache.kafka.streams.kstream.TimeWindowedKStream;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.UnlimitedWindows;
import org.apache.kafka.streams.kstream.Windows;
import org.apache.kafka.streams.processor.StateStore;
import org.jspecify.annotations.Nullable;

/** Counts, reductions and aggregates of streams, cogroups and regrouped tables, in every kind of window. */
final class Aggregations {
    private final UserCode code;
    private final StoreFactory store;
    private final boolean named;
    private final Duration size;
    private final Duration grace;
    private final boolean startsFromNull;
    private final Initializer<Object> initializer;
    private final Reducer<Object> reducer;
    private final Aggregator<Object, Object, Object> adder;
    private final Merger<Object, Object> merger;

    Aggregations(UserCode code) {
        this.code = code;
        store = new StoreFactory(code);
        named = code.get(Option.NAMED);
        size = Duration.ofMillis(code.get(Option.SIZE_MS));
        grace = Duration.ofMillis(code.get(Option.GRACE_MS));
        Options settings = code.scenario().settings();
        startsFromNull = settings.get(Option.NULL_INITIALIZERS)
                && code.node().operator() != Operator.REGROUP
                && code.get(Option.WINDOW) != WindowKind.SESSION
                && (!settings.get(Option.CACHE)
                        || code.get(Option.FLIP_CACHING)
                        || code.get(Option.STORE_KIND) == StoreKind.VERSIONED);
        initializer = () -> startsFromNull ? null : code.initial();
        reducer = (total, value) -> code.reduce('+', total, value);
        adder = (key, value, total) ->
                code.fold('+', orInitial(total), code.get(Option.WITH_KEY) ? Text.of(key) + Text.of(value) : value);
        merger = (key, first, second) -> code.fold('|', first, second);
    }

    private @Nullable Object orInitial(@Nullable Object total) {
        return startsFromNull && total == null ? code.initial() : total;
    }

    /** A count with a nameless store takes a number more than an aggregate, so it has no twin with the same names. */
    private boolean countsFromNull() {
        return startsFromNull
                && code.get(Option.FOLD) == Option.Fold.COUNT
                && code.get(Option.MATERIALIZED) != Option.Materialization.UNNAMED;
    }

    private static Long plusOne(Object key, Object value, @Nullable Long count) {
        return count == null ? 1 : count + 1;
    }

    private <S extends StateStore> Materialized<Object, Long, S> ofLongs(
            Supplier<Materialized<Object, Object, S>> given) {
        return store.isMaterialized()
                ? counts(given.get()).withValueSerde(Serdes.Long())
                : Materialized.with(null, Serdes.Long());
    }

    KTable<Object, Object> ofStream(KStream<Object, Object> in) {
        KGroupedStream<Object, Object> groups = group(in, "");
        return untyped(
                switch (code.get(Option.WINDOW)) {
                    case NONE -> fold(groups);
                    case SESSION -> fold(groups.windowedBy(SessionWindows.ofInactivityGapAndGrace(size, grace)));
                    case SLIDING -> fold(groups.windowedBy(SlidingWindows.ofTimeDifferenceAndGrace(size, grace)));
                    default -> fold(groups.windowedBy(windows()));
                });
    }

    KTable<Object, Object> ofCogroup(KStream<Object, Object> first, KStream<Object, Object> second) {
        CogroupedKStream<Object, Object> groups = group(first, "-first")
                .cogroup(adder)
                .cogroup(group(second, "-second"), (key, value, total) -> code.fold('*', orInitial(total), value));
        return untyped(
                switch (code.get(Option.WINDOW)) {
                    case NONE ->
                        store.isMaterialized()
                                ? (named
                                        ? groups.aggregate(initializer, code.named(), store.keyValue())
                                        : groups.aggregate(initializer, store.keyValue()))
                                : (named ? groups.aggregate(initializer, code.named()) : groups.aggregate(initializer));
                    case SESSION -> fold(groups.windowedBy(SessionWindows.ofInactivityGapAndGrace(size, grace)));
                    case SLIDING -> fold(groups.windowedBy(SlidingWindows.ofTimeDifferenceAndGrace(size, grace)));
                    default -> fold(groups.windowedBy(windows()));
                });
    }

    KTable<Object, Object> ofTable(KTable<Object, Object> in) {
        KGroupedTable<Object, Object> groups = code.get(Option.ARGUMENT) == Argument.ABSENT
                ? in.groupBy(code::newPair)
                : in.groupBy(code::newPair, grouped(""));
        Reducer<Object> remover = (total, value) -> code.reduce('-', total, value);
        Aggregator<Object, Object, Object> subtractor = (key, value, total) -> code.fold('-', total, value);
        return untyped(
                switch (code.get(Option.FOLD)) {
                    case COUNT ->
                        store.isMaterialized()
                                ? (named
                                        ? groups.count(code.named(), counts(store.keyValue()))
                                        : groups.count(counts(store.keyValue())))
                                : (named ? groups.count(code.named()) : groups.count());
                    case REDUCE ->
                        store.isMaterialized()
                                ? (named
                                        ? groups.reduce(reducer, remover, code.named(), store.keyValue())
                                        : groups.reduce(reducer, remover, store.keyValue()))
                                : groups.reduce(reducer, remover);
                    case AGGREGATE ->
                        store.isMaterialized()
                                ? (named
                                        ? groups.aggregate(
                                                initializer, adder, subtractor, code.named(), store.keyValue())
                                        : groups.aggregate(initializer, adder, subtractor, store.keyValue()))
                                : (named
                                        ? groups.aggregate(initializer, adder, subtractor, code.named())
                                        : groups.aggregate(initializer, adder, subtractor));
                });
    }

    KGroupedStream<Object, Object> group(KStream<Object, Object> in, String suffix) {
        if (code.get(Option.ARGUMENT) == Argument.ABSENT) {
            return code.get(Option.REKEYS) ? in.groupBy(code::newKey) : in.groupByKey();
        }
        return code.get(Option.REKEYS) ? in.groupBy(code::newKey, grouped(suffix)) : in.groupByKey(grouped(suffix));
    }

    private Grouped<Object, Object> grouped(String suffix) {
        Grouped<Object, Object> grouped = Grouped.with(code.keySerde(), code.valueSerde());
        return code.get(Option.ARGUMENT) == Argument.NAMED
                ? grouped.withName("group" + code.node().id() + suffix)
                : grouped;
    }

    private Windows<?> windows() {
        return switch (code.get(Option.WINDOW)) {
            case UNLIMITED ->
                UnlimitedWindows.of()
                        .startOn(Instant.ofEpochMilli(code.scenario().settings().get(Option.START_MS))
                                .plus(size));
            case HOPPING ->
                TimeWindows.ofSizeAndGrace(size, grace).advanceBy(Duration.ofMillis(code.get(Option.ADVANCE_MS)));
            default -> TimeWindows.ofSizeAndGrace(size, grace);
        };
    }

    private KTable<?, ?> fold(KGroupedStream<Object, Object> groups) {
        if (countsFromNull()) {
            return named
                    ? groups.aggregate(() -> null, Aggregations::plusOne, code.named(), ofLongs(store::keyValue))
                    : groups.aggregate(() -> null, Aggregations::plusOne, ofLongs(store::keyValue));
        }
        return switch (code.get(Option.FOLD)) {
            case COUNT ->
                store.isMaterialized()
                        ? (named
                                ? groups.count(code.named(), counts(store.keyValue()))
                                : groups.count(counts(store.keyValue())))
                        : (named ? groups.count(code.named()) : groups.count());
            case REDUCE ->
                store.isMaterialized()
                        ? (named
                                ? groups.reduce(reducer, code.named(), store.keyValue())
                                : groups.reduce(reducer, store.keyValue()))
                        : groups.reduce(reducer);
            case AGGREGATE ->
                store.isMaterialized()
                        ? (named
                                ? groups.aggregate(initializer, adder, code.named(), store.keyValue())
                                : groups.aggregate(initializer, adder, store.keyValue()))
                        : groups.aggregate(initializer, adder);
        };
    }

    private KTable<?, ?> fold(TimeWindowedKStream<Object, Object> windows) {
        TimeWindowedKStream<Object, Object> groups =
                code.get(Option.EMIT_FINAL) ? windows.emitStrategy(EmitStrategy.onWindowClose()) : windows;
        if (countsFromNull()) {
            return named
                    ? groups.aggregate(() -> null, Aggregations::plusOne, code.named(), ofLongs(store::window))
                    : groups.aggregate(() -> null, Aggregations::plusOne, ofLongs(store::window));
        }
        return switch (code.get(Option.FOLD)) {
            case COUNT ->
                store.isMaterialized()
                        ? (named
                                ? groups.count(code.named(), counts(store.window()))
                                : groups.count(counts(store.window())))
                        : (named ? groups.count(code.named()) : groups.count());
            case REDUCE ->
                store.isMaterialized()
                        ? (named
                                ? groups.reduce(reducer, code.named(), store.window())
                                : groups.reduce(reducer, store.window()))
                        : (named ? groups.reduce(reducer, code.named()) : groups.reduce(reducer));
            case AGGREGATE ->
                store.isMaterialized()
                        ? (named
                                ? groups.aggregate(initializer, adder, code.named(), store.window())
                                : groups.aggregate(initializer, adder, store.window()))
                        : (named
                                ? groups.aggregate(initializer, adder, code.named())
                                : groups.aggregate(initializer, adder));
        };
    }

    private KTable<?, ?> fold(SessionWindowedKStream<Object, Object> sessions) {
        SessionWindowedKStream<Object, Object> groups =
                code.get(Option.EMIT_FINAL) ? sessions.emitStrategy(EmitStrategy.onWindowClose()) : sessions;
        return switch (code.get(Option.FOLD)) {
            case COUNT ->
                store.isMaterialized()
                        ? (named
                                ? groups.count(code.named(), counts(store.session()))
                                : groups.count(counts(store.session())))
                        : (named ? groups.count(code.named()) : groups.count());
            case REDUCE ->
                store.isMaterialized()
                        ? (named
                                ? groups.reduce(reducer, code.named(), store.session())
                                : groups.reduce(reducer, store.session()))
                        : (named ? groups.reduce(reducer, code.named()) : groups.reduce(reducer));
            case AGGREGATE ->
                store.isMaterialized()
                        ? (named
                                ? groups.aggregate(initializer, adder, merger, code.named(), store.session())
                                : groups.aggregate(initializer, adder, merger, store.session()))
                        : (named
                                ? groups.aggregate(initializer, adder, merger, code.named())
                                : groups.aggregate(initializer, adder, merger));
        };
    }

    private KTable<?, ?> fold(TimeWindowedCogroupedKStream<Object, Object> groups) {
        return store.isMaterialized()
                ? (named
                        ? groups.aggregate(initializer, code.named(), store.window())
                        : groups.aggregate(initializer, store.window()))
                : (named ? groups.aggregate(initializer, code.named()) : groups.aggregate(initializer));
    }

    private KTable<?, ?> fold(SessionWindowedCogroupedKStream<Object, Object> groups) {
        return store.isMaterialized()
                ? (named
                        ? groups.aggregate(initializer, merger, code.named(), store.session())
                        : groups.aggregate(initializer, merger, store.session()))
                : (named ? groups.aggregate(initializer, merger, code.named()) : groups.aggregate(initializer, merger));
    }

    @SuppressWarnings("unchecked") // StoreFactory gives a count no value serde, so nothing depends on the value's type.
    private static <S extends StateStore> Materialized<Object, Long, S> counts(
            Materialized<Object, ?, S> materialized) {
        return (Materialized<Object, Long, S>) materialized;
    }

    @SuppressWarnings("unchecked") // Every function downstream takes any key and any value.
    private static KTable<Object, Object> untyped(KTable<?, ?> table) {
        return (KTable<Object, Object>) table;
    }
}
