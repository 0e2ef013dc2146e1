package io.millrace.console.query;

import io.millrace.state.StoreCodec;
import java.util.List;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/** A row as it travels between instances: still in bytes. The times are those of {@link Answer.Entry}. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Stored(
        Place place,
        byte[] value,
        @Nullable Long timestamp,
        @Nullable Long start,
        @Nullable Long end,
        List<Header> headers) {
    /** Serdes may need them. */
    @SuppressWarnings("ArrayRecordComponent")
    record Header(String name, byte @Nullable [] value) {}

    long size() {
        return (long) place.key().length
                + value.length
                + headers.stream()
                        .mapToLong(header ->
                                header.name().length() + (header.value() == null ? 0L : header.value().length))
                        .sum();
    }

    <K, V> Answer.Entry<K, V> decode(StoreCodec<K, V> codec) {
        Headers own = new RecordHeaders();
        headers.forEach(header -> own.add(
                header.name(), header.value() == null ? null : header.value().clone()));
        V decoded = codec.value(value, own);
        return new Answer.Entry<>(codec.key(place.key(), own), decoded, timestamp, start, end, place.partition());
    }
}
