package io.millrace.node;

import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** Takes one record, in parts, so that passing it on allocates nothing. */
@FunctionalInterface
public interface Receiver<K, V> {
    void accept(@Nullable K key, @Nullable V value, long timestampMs, Headers headers);
}
