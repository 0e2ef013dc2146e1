package io.millrace.metrics;

import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** Counts the records that one node reads from a topic or writes to it, and their bytes. */
public final class Traffic {
    /** Kafka Streams counts a record's timestamp, offset, partition and topic name among its bytes. */
    private static final int ADDRESS_BYTES = 2 * Long.BYTES + Integer.BYTES;

    private final Tally tally;
    private final int fixedBytes;
    /** Measuring a header decodes its name, which is too dear for the default level. */
    private final boolean countsHeaders;

    Traffic(Tally tally, String topic, boolean countsHeaders) {
        this.tally = tally;
        this.fixedBytes = ADDRESS_BYTES + topic.length();
        this.countsHeaders = countsHeaders;
    }

    public void add(byte @Nullable [] key, byte @Nullable [] value, Headers headers) {
        int bytes = fixedBytes + length(key) + length(value);
        if (countsHeaders) {
            for (Header header : headers) {
                bytes += header.key().length() + length(header.value());
            }
        }
        tally.add(bytes);
    }

    private static int length(byte @Nullable [] bytes) {
        return bytes == null ? 0 : bytes.length;
    }
}
