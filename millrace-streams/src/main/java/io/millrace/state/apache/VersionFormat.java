package io.millrace.state.apache;

import io.millrace.state.Row;
import io.millrace.state.rocksdb.Loader;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.kafka.common.utils.Bytes;

/**
 * Versioned stores. A key's latest version is a row of the segment -1. Its older ones share a row in the segment in which
 * they were replaced: the end of the newest and the start of the oldest; each one's start and size, newest first; then the
 * values, oldest first.
 */
final class VersionFormat implements RowFormat {
    private static final long LATEST_SEGMENT = -1;
    private static final long NOT_REPLACED = Long.MAX_VALUE;
    private static final int DELETED = -1;
    private static final long VERSION = 0;
    private static final long DELETION = 1;
    private static final int LISTING_BYTES = Long.BYTES + Integer.BYTES;

    private record Owner(long segment, Bytes key) {}

    private final long segmentMs;

    /**
     * By time, the values of the keys whose rows may go on; empty from where there is none. Those are the last key and
     * its prefixes, and each takes as much as its row will in Kafka Streams.
     */
    private final Map<Owner, NavigableMap<Long, Optional<byte[]>>> histories = new HashMap<>();

    VersionFormat(long segmentMs) {
        this.segmentMs = segmentMs;
    }

    @Override
    public void read(byte[] storedKey, byte[] stored, Consumer<StoredRow> rows) {
        byte[] key = Arrays.copyOfRange(storedKey, Long.BYTES, storedKey.length);
        ByteBuffer in = ByteBuffer.wrap(stored);
        long endMs = in.getLong();
        if (ByteBuffer.wrap(storedKey).getLong() == LATEST_SEGMENT) {
            rows.accept(new StoredRow(
                    key,
                    NOT_REPLACED,
                    VERSION,
                    Arrays.copyOfRange(stored, Long.BYTES, stored.length),
                    endMs,
                    Row.NO_HEADERS));
            return;
        }
        // The row does not say whether a deletion or a version has ended the newest.
        // Beside a version of the same time, a deletion has no effect.
        rows.accept(deletion(key, endMs));
        long oldestMs = in.getLong();
        for (int valuesEnd = stored.length; endMs > oldestMs; ) {
            long startMs = in.getLong();
            int size = in.getInt();
            if (size == DELETED) {
                rows.accept(deletion(key, startMs));
            } else {
                byte[] value = Arrays.copyOfRange(stored, valuesEnd - size, valuesEnd);
                rows.accept(new StoredRow(key, endMs, VERSION, value, startMs, Row.NO_HEADERS));
                valuesEnd -= size;
            }
            endMs = startMs;
        }
    }

    private static StoredRow deletion(byte[] key, long timeMs) {
        return new StoredRow(key, timeMs, DELETION, new byte[0], timeMs, Row.NO_HEADERS);
    }

    @Override
    public void write(StoredRow row, Loader target) {
        if (row.time() == NOT_REPLACED) {
            target.put(prefixed(LATEST_SEGMENT, row.key()), prefixed(row.timestampMs(), row.value()));
            return;
        }
        Owner owner = new Owner(Math.floorDiv(row.time(), segmentMs), Bytes.wrap(row.key()));
        for (Owner other : List.copyOf(histories.keySet())) {
            // A key's time follows it directly, so the rows of a longer key can come between its own.
            int common = Math.min(other.key.get().length, row.key().length);
            if (other.segment != owner.segment || !Arrays.equals(other.key.get(), 0, common, row.key(), 0, common)) {
                finish(other, target);
            }
        }
        NavigableMap<Long, Optional<byte[]>> history = histories.computeIfAbsent(owner, first -> new TreeMap<>());
        history.putIfAbsent(row.time(), Optional.empty());
        if (row.minor() == VERSION) {
            history.put(row.timestampMs(), Optional.of(row.value()));
        }
    }

    @Override
    public void finish(Loader target) {
        List.copyOf(histories.keySet()).forEach(owner -> finish(owner, target));
    }

    private void finish(Owner owner, Loader target) {
        NavigableMap<Long, Optional<byte[]>> history = Objects.requireNonNull(histories.remove(owner));
        long endMs = history.lastKey();
        // A lone deletion is listed as a version that lasts no time.
        if (history.size() > 1) {
            history.pollLastEntry();
        }
        int length = 2 * Long.BYTES
                + history.values().stream()
                        .mapToInt(value ->
                                LISTING_BYTES + value.map(bytes -> bytes.length).orElse(0))
                        .sum();
        ByteBuffer out = ByteBuffer.allocate(length).putLong(endMs).putLong(history.firstKey());
        history.descendingMap()
                .forEach((startMs, value) -> out.putLong(startMs)
                        .putInt(value.map(bytes -> bytes.length).orElse(DELETED)));
        history.values().forEach(value -> value.ifPresent(out::put));
        target.put(prefixed(owner.segment, owner.key.get()), out.array());
    }

    private static byte[] prefixed(long number, byte[] bytes) {
        return ByteBuffer.allocate(Long.BYTES + bytes.length)
                .putLong(number)
                .put(bytes)
                .array();
    }
}
