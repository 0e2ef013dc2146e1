package io.millrace.dsl;

import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.StreamJoined;
import org.apache.kafka.streams.kstream.ValueJoinerWithKey;

/** Joins two streams within a window. */
final class StreamStreamJoins {
    private StreamStreamJoins() {}

    static <K, L, R, VOut> KStream<K, VOut> join(
            JoinKind kind,
            DslStream<K, L> left,
            DslStream<K, R> right,
            ValueJoinerWithKey<? super K, ? super L, ? super R, ? extends VOut> joiner,
            JoinWindows windows,
            StreamJoined<K, L, R> streamJoined) {
        throw new UnsupportedOperationException("Stream-stream joins");
    }
}
