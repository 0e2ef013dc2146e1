package io.millrace.kafka;

import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.InterruptException;

/**
 * Bounds the records that are kept for an exception handler until their sends end. The producer's buffer does not, since
 * it counts them compressed. Safe for any thread.
 */
final class KeptRecords {
    private static final int MIN_BYTES = 16 << 20;
    private static final long USUAL_BLOCK_MS = 60_000;

    /** The record, its headers, its handler and the callbacks. */
    private static final int OVERHEAD_BYTES = 256;

    private final int maxBytes;
    private final long maxBlockMs;
    private final Semaphore room;
    private volatile boolean stalled;

    KeptRecords(Map<String, Object> producerSettings) {
        long bufferBytes = number(producerSettings, ProducerConfig.BUFFER_MEMORY_CONFIG, 0);
        this.maxBytes = (int) Math.min(Integer.MAX_VALUE, Math.max(MIN_BYTES, bufferBytes / 2));
        this.maxBlockMs = number(producerSettings, ProducerConfig.MAX_BLOCK_MS_CONFIG, USUAL_BLOCK_MS);
        this.room = new Semaphore(maxBytes);
    }

    /** A config provider's placeholder is filled in only by the producer itself. */
    private static long number(Map<String, Object> settings, String name, long fallback) {
        try {
            return Long.parseLong(String.valueOf(settings.get(name)).trim());
        } catch (NumberFormatException e) {
            return fallback;
        }
    }

    /**
     * Waits for room, which the returned callback gives back. Once a wait has lasted {@code max.block.ms}, records go
     * uncounted until there is room: whether the brokers have been away too long is for the producer to say.
     */
    Callback keep(ProducerRecord<byte[], byte[]> record, Callback callback) {
        int bytes = (int) Math.min(maxBytes, (long) OVERHEAD_BYTES + OversizeGuard.bytesOf(record));
        try {
            if (!room.tryAcquire(bytes) && !room.tryAcquire(bytes, stalled ? 0 : maxBlockMs, TimeUnit.MILLISECONDS)) {
                stalled = true;
                return callback;
            }
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
        if (stalled) {
            stalled = false;
        }
        return (metadata, cause) -> {
            room.release(bytes);
            callback.onCompletion(metadata, cause);
        };
    }
}
