package io.millrace.state.query;

import java.util.Deque;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.jspecify.annotations.Nullable;

/** Runs scans one after the other, with at most one open at a time. */
final class Chain<K, V> implements KeyValueIterator<K, V> {
    private final Deque<Supplier<KeyValueIterator<K, V>>> waiting;
    private final Function<V, @Nullable V> narrow;
    private @Nullable KeyValueIterator<K, V> current;

    /** @param firstOnly whether to stop after the first scan that finds anything */
    Chain(Deque<Supplier<KeyValueIterator<K, V>>> scans, Function<V, @Nullable V> narrow, boolean firstOnly) {
        this.waiting = scans;
        this.narrow = narrow;
        if (hasNext() && firstOnly) {
            waiting.clear();
        }
    }

    @Override
    public boolean hasNext() {
        while (current == null || !current.hasNext()) {
            closeCurrent();
            if (waiting.isEmpty()) {
                return false;
            }
            current = waiting.removeFirst().get();
        }
        return true;
    }

    @Override
    public KeyValue<K, V> next() {
        KeyValue<K, V> entry = nonEmpty().next();
        return entry.value == null ? entry : KeyValue.pair(entry.key, narrow.apply(entry.value));
    }

    @Override
    public K peekNextKey() {
        return nonEmpty().peekNextKey();
    }

    private KeyValueIterator<K, V> nonEmpty() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        return Objects.requireNonNull(current);
    }

    @Override
    public void close() {
        waiting.clear();
        closeCurrent();
    }

    private void closeCurrent() {
        if (current != null) {
            current.close();
            current = null;
        }
    }
}
