package io.millrace.conformance.interpreter;

import io.millrace.conformance.scenario.Option.StoreKind;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.kafka.streams.test.TestRecord;

/** Follows one store's changelog to leave out writes that came too late to be kept. Only the peer logs those. */
final class Retention {
    private final StoreKind kind;
    private final long retentionMs;
    private long newestMs;

    Retention(StoreKind kind, long retentionMs) {
        this.kind = kind;
        this.retentionMs = retentionMs;
    }

    List<TestRecord<byte[], byte[]>> retained(List<TestRecord<byte[], byte[]>> records) {
        for (TestRecord<byte[], byte[]> record : records) {
            if (record.value() != null || kind == StoreKind.VERSIONED) {
                newestMs = Math.max(newestMs, timeMs(record));
            }
        }
        long oldestMs = newestMs - retentionMs + (kind == StoreKind.VERSIONED ? 0 : 1);
        return records.stream().filter(record -> timeMs(record) >= oldestMs).toList();
    }

    // A window's key ends in its start and a sequence number, and a session's in its end and its start.
    private long timeMs(TestRecord<byte[], byte[]> record) {
        ByteBuffer key = ByteBuffer.wrap(record.key());
        return switch (kind) {
            case WINDOW -> key.getLong(key.limit() - Long.BYTES - Integer.BYTES);
            case SESSION -> key.getLong(key.limit() - 2 * Long.BYTES);
            default -> record.timestamp();
        };
    }
}
