package io.millrace.dsl;

import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.TimeWindowedKStream;
import org.apache.kafka.streams.kstream.Windowed;

/** A grouped stream in sliding windows. */
final class SlidingWindowedStream {
    private SlidingWindowedStream() {}

    static <K, V> TimeWindowedKStream<K, V> of(GroupedStream<K, V> grouped, SlidingWindows windows) {
        throw new UnsupportedOperationException("Sliding windows");
    }

    static <K, A> Windowing<K, Windowed<K>, A> windowing(SlidingWindows windows, EmitStrategy emit) {
        throw new UnsupportedOperationException("Sliding windows");
    }
}
