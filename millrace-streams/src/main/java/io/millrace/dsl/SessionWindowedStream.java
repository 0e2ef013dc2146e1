package io.millrace.dsl;

import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Merger;
import org.apache.kafka.streams.kstream.SessionWindowedKStream;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.Windowed;

/** A grouped stream in sessions. */
final class SessionWindowedStream {
    private SessionWindowedStream() {}

    static <K, V> SessionWindowedKStream<K, V> of(GroupedStream<K, V> grouped, SessionWindows windows) {
        throw new UnsupportedOperationException("Session windows");
    }

    static <K, A> Windowing<K, Windowed<K>, A> windowing(
            SessionWindows windows, Merger<? super K, A> merger, EmitStrategy emit) {
        throw new UnsupportedOperationException("Session windows");
    }
}
