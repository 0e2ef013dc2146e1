package io.millrace.state.query;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.jspecify.annotations.Nullable;

/**
 * Reads several partitions of a store as one.
 *
 * @param narrow turns a partition's value into the view's
 * @param <S> a partition
 */
record PartitionReader<S, V>(
        Supplier<List<S>> stores,
        BiFunction<S, IsolationLevel, S> isolate,
        Function<V, @Nullable V> narrow,
        IsolationLevel isolation) {
    PartitionReader<S, V> at(IsolationLevel level) {
        return new PartitionReader<>(
                stores, isolate, narrow, Objects.requireNonNull(level, "isolationLevel must not be null"));
    }

    List<S> current() {
        return stores.get().stream().map(this::isolated).toList();
    }

    /** An application's store that offers only itself shows its uncommitted writes. */
    private S isolated(S store) {
        S view = isolate.apply(store, isolation);
        if (isolation == IsolationLevel.READ_COMMITTED && view == store) {
            throw new UnsupportedOperationException(
                    "%s cannot hide its uncommitted writes. Query it with READ_UNCOMMITTED, or implement its readOnly(IsolationLevel)."
                            .formatted(store.getClass().getName()));
        }
        return view;
    }

    /** The value from the first partition that has one. */
    @Nullable
    V find(Object key, Function<S, @Nullable V> read) {
        Objects.requireNonNull(key, "key must not be null");
        for (S store : stores.get()) {
            V value = read.apply(isolated(store));
            if (value != null) {
                return narrow.apply(value);
            }
        }
        return null;
    }

    /** The entries of one key, from the first partition that has any. */
    <K> Chain<K, V> scan(Object key, Function<S, KeyValueIterator<K, V>> scan) {
        Objects.requireNonNull(key, "key must not be null");
        return chain(scan, true);
    }

    /** The entries of all partitions, one partition after the other. */
    <K> Chain<K, V> scan(Function<S, KeyValueIterator<K, V>> scan) {
        return chain(scan, false);
    }

    private <K> Chain<K, V> chain(Function<S, KeyValueIterator<K, V>> scan, boolean firstOnly) {
        Deque<Supplier<KeyValueIterator<K, V>>> scans = new ArrayDeque<>();
        for (S store : stores.get()) {
            S isolated = isolated(store);
            scans.add(() -> scan.apply(isolated));
        }
        return new Chain<>(scans, narrow, firstOnly);
    }
}
