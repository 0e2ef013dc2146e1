package io.millrace.kafka;

import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a record that its topic may refuse alone in its batch. Such a record gets a buffer with a few bytes to spare.
 * If a tiny record takes those, the producer answers the refusal by splitting the batch into that same batch, for ever.
 */
final class OversizeGuard {
    private static final int TINY_BYTES = 32;
    /** At least what a batch and its one record add to the data. */
    private static final int FRAME_BYTES = 128;

    private static final int HEADER_FRAME_BYTES = 10;

    private final int riskyBytes;
    private boolean afterRisky;

    OversizeGuard(WriteProfile profile) {
        int limit = profile.complete()
                ? profile.maxBatchBytes()
                : Math.min(profile.maxBatchBytes(), ClientTuning.USUAL_BATCH_BYTES);
        this.riskyBytes = limit - FRAME_BYTES;
    }

    /** To be asked of every record, in the order of sending. */
    boolean mustFlushBefore(ProducerRecord<byte[], byte[]> record) {
        boolean flush = afterRisky && length(record.key()) + length(record.value()) <= TINY_BYTES;
        afterRisky = bytesOf(record) >= riskyBytes || (afterRisky && !flush);
        return flush;
    }

    static int bytesOf(ProducerRecord<byte[], byte[]> record) {
        int bytes = length(record.key()) + length(record.value());
        for (Header header : record.headers().toArray()) {
            bytes += HEADER_FRAME_BYTES + header.key().length() + length(header.value());
        }
        return bytes;
    }

    private static int length(byte @Nullable [] data) {
        return data == null ? 0 : data.length;
    }
}
