package io.millrace.state.changelog;

import java.util.Arrays;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Builds and measures the records of changelogs. */
public final class ChangelogRecords {
    /** Roughly what a record takes in a producer's batch beside its key, value and headers. */
    private static final int FRAME_BYTES = 32;

    private ChangelogRecords() {}

    /** A negative timestamp is left to the producer. */
    public static ProducerRecord<byte[], byte[]> of(
            TopicPartition changelog, byte[] key, byte @Nullable [] value, long timestampMs, Header[] headers) {
        return new ProducerRecord<>(
                changelog.topic(),
                changelog.partition(),
                timestampMs < 0 ? null : timestampMs,
                key,
                value,
                headers.length == 0 ? null : Arrays.asList(headers));
    }

    public static int bytesOf(int keyLength, byte @Nullable [] value, Header[] headers) {
        int bytes = FRAME_BYTES + keyLength + (value == null ? 0 : value.length);
        for (Header header : headers) {
            byte[] headerValue = header.value();
            bytes += header.key().length() + (headerValue == null ? 0 : headerValue.length);
        }
        return bytes;
    }
}
