package org.apache.kafka.streams.kstream;

import io.millrace.support.HashCodes;
import java.util.Objects;

/** The key of a windowed result: the record's own key and the window that it fell into. */
public class Windowed<K> {
    private final K key;
    private final Window window;

    public Windowed(K key, Window window) {
        this.key = key;
        this.window = window;
    }

    public K key() {
        return key;
    }

    public Window window() {
        return window;
    }

    @Override
    public boolean equals(Object o) {
        return o instanceof Windowed<?> other && window.equals(other.window) && Objects.equals(key, other.key);
    }

    @Override
    public int hashCode() {
        return HashCodes.pair(window.hashCode(), Objects.hashCode(key));
    }

    @Override
    public String toString() {
        return "[" + key + "@" + window.start() + "/" + window.end() + "]";
    }
}
