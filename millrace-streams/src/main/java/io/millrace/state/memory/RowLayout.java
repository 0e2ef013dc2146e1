package io.millrace.state.memory;

import io.millrace.state.Lifetime;
import io.millrace.state.StoreKind;
import io.millrace.state.StoreShape;
import io.millrace.state.StoreSpec;
import io.millrace.time.EventClock;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import org.apache.kafka.streams.DslStoreFormat;
import org.jspecify.annotations.Nullable;

/**
 * How one kind of store maps onto the address that all entries have: key, time and minor.
 *
 * <pre>
 * kind        time                      minor
 * key-value   0                         0
 * window      start                     sequence of a duplicate, else 0
 * session     end                       start
 * versioned   when it was replaced      1 for a deletion, else 0
 * </pre>
 *
 * The time decides an entry's segment, and with it when it expires.
 */
final class RowLayout {
    static final byte[] NO_BYTES = {};

    /** The time of a version that has not been replaced. */
    static final long LATEST = Long.MAX_VALUE;

    /** Only the heap's use depends on it: an in-memory store frees expired rows a segment at a time. */
    private static final long MIN_HEAP_SEGMENT_MS = 100;

    /** The order of key, time and minor joined as bytes. It is RocksDB's, and the one in which users see segments. */
    final Comparator<Entry> keyOrder = this::compareByKey;

    final Comparator<Entry> timeOrder = this::compareByTime;
    final StoreKind kind;
    final boolean keepsHeaders;
    final int suffixLength;

    /** Whether rows go only with their whole segment, as {@link Lifetime} describes. */
    final boolean expiresAtCommit;

    private final StoreShape shape;
    private final long segmentMs;
    private final long keptMs;
    private final long shownMs;

    /** Persistent sessions that end together are ordered by start and then by key. */
    private final boolean minorBeforeKey;

    RowLayout(StoreSpec spec) {
        shape = spec.shape();
        kind = shape.kind();
        keptMs = Math.max(shape.retentionMs(), spec.lifetime().keptMs());
        shownMs = Math.max(shape.retentionMs(), spec.lifetime().shownMs());
        expiresAtCommit = spec.caching() && !spec.lifetime().equals(Lifetime.RETENTION);
        keepsHeaders = spec.format() == DslStoreFormat.HEADERS;
        minorBeforeKey = kind == StoreKind.SESSION && shape.persistent();
        segmentMs = shape.persistent() && shape.segmentMs() > 0
                ? shape.segmentMs()
                : Math.max(shape.retentionMs() / 2, MIN_HEAP_SEGMENT_MS);
        suffixLength = switch (kind) {
            case KEY_VALUE -> 0;
            case WINDOW, VERSIONED -> Long.BYTES + Integer.BYTES;
            case SESSION -> 2 * Long.BYTES;
        };
    }

    /** Local files are readable only under the signature with which they were written. */
    String signature() {
        return "%s/%d/%b".formatted(kind, segmentMs, shape.keepsDuplicates());
    }

    long segmentOf(long time) {
        return Math.floorDiv(time, segmentMs);
    }

    long firstTimeOf(long segment) {
        return segment <= Long.MIN_VALUE / segmentMs - 1 ? Long.MIN_VALUE : segment * segmentMs;
    }

    long lastTimeOf(long segment) {
        return segment >= Long.MAX_VALUE / segmentMs ? Long.MAX_VALUE : (segment + 1) * segmentMs - 1;
    }

    /** Entries with an earlier time are not kept. Old versions go only with their whole segment. */
    long oldestTime(EventClock clock) {
        return switch (kind) {
            case KEY_VALUE -> 0;
            case WINDOW, SESSION ->
                expiresAtCommit
                        ? firstTimeOf(segmentOf(Math.max(0, clock.oldestRetainedMs(keptMs))))
                        : clock.oldestRetainedMs(keptMs);
            case VERSIONED -> firstTimeOf(segmentOf(Math.max(0, clock.closeTimeMs(shape.retentionMs()))));
        };
    }

    /** Entries with an earlier time have expired, though an aggregation may still need them. */
    long oldestVisibleTime(EventClock clock) {
        return keptMs > shownMs && !expiresAtCommit ? clock.oldestRetainedMs(shownMs) : oldestTime(clock);
    }

    /** Its own inverse. Users see in-memory sessions that end together with the latest start first. */
    long sessionMinor(long startMs) {
        return shape.persistent() ? startMs : Long.MAX_VALUE - startMs;
    }

    long startMs(Entry entry) {
        return switch (kind) {
            case KEY_VALUE, WINDOW -> entry.time;
            case SESSION -> sessionMinor(entry.minor);
            case VERSIONED -> entry.timestampMs;
        };
    }

    long endMs(Entry entry) {
        return switch (kind) {
            case KEY_VALUE, SESSION -> entry.time;
            case WINDOW -> entry.time + Math.min(shape.windowSizeMs(), Long.MAX_VALUE - Math.max(0, entry.time));
            case VERSIONED -> entry.time == LATEST ? -1 : entry.time;
        };
    }

    byte[] changelogKey(byte[] key, long time, long minor) {
        return switch (kind) {
            case KEY_VALUE, VERSIONED -> key;
            case WINDOW -> joined(key, time, minor);
            case SESSION -> joined(key, time, sessionMinor(minor));
        };
    }

    int changelogKeyLength(byte[] key) {
        return kind == StoreKind.VERSIONED ? key.length : key.length + suffixLength;
    }

    private byte[] joined(byte[] key, long time, long minor) {
        return putInKeyOrder(ByteBuffer.allocate(key.length + suffixLength), key, time, minor)
                .array();
    }

    ByteBuffer putInKeyOrder(ByteBuffer out, byte[] key, long time, long minor) {
        out.put(key);
        return suffixLength == 0 ? out : putMinor(out.putLong(time), minor);
    }

    ByteBuffer putInTimeOrder(ByteBuffer out, Entry entry) {
        out.putLong(entry.time);
        return minorBeforeKey ? putMinor(out, entry.minor).put(entry.key) : putMinor(out.put(entry.key), entry.minor);
    }

    Entry readInKeyOrder(ByteBuffer in) {
        byte[] key = take(in, in.remaining() - suffixLength);
        return suffixLength == 0 ? new Entry(this, key, 0, 0) : new Entry(this, key, in.getLong(), getMinor(in));
    }

    Entry readInTimeOrder(ByteBuffer in) {
        int keyLength = in.remaining() - suffixLength;
        long time = in.getLong();
        if (minorBeforeKey) {
            long minor = getMinor(in);
            return new Entry(this, take(in, keyLength), time, minor);
        }
        return new Entry(this, take(in, keyLength), time, getMinor(in));
    }

    /** An address at or above those of all keys in the range, in key order, given that no time exceeds the last. */
    Entry highestAddress(byte @Nullable [] fromKey, byte[] toKey, long lastTime) {
        Entry highest = new Entry(this, toKey, lastTime, -1);
        // A shorter key is lower, but the bytes of its time can lift it above a longer one.
        for (int length = 0; suffixLength > 0 && length < toKey.length; length++) {
            Entry prefix = new Entry(this, Arrays.copyOf(toKey, length), lastTime, -1);
            if ((fromKey == null || Arrays.compareUnsigned(prefix.key, fromKey) >= 0)
                    && compareByKey(prefix, highest) > 0) {
                highest = prefix;
            }
        }
        return highest;
    }

    static byte[] take(ByteBuffer in, int length) {
        byte[] bytes = new byte[length];
        in.get(bytes);
        return bytes;
    }

    private ByteBuffer putMinor(ByteBuffer out, long minor) {
        return kind == StoreKind.SESSION ? out.putLong(minor) : out.putInt((int) minor);
    }

    private long getMinor(ByteBuffer in) {
        return kind == StoreKind.SESSION ? in.getLong() : Integer.toUnsignedLong(in.getInt());
    }

    private int compareByKey(Entry a, Entry b) {
        if (suffixLength == 0) {
            return Arrays.compareUnsigned(a.key, b.key);
        }
        int at = Arrays.mismatch(a.key, b.key);
        if (at < 0) {
            return a.time != b.time ? Long.compareUnsigned(a.time, b.time) : Long.compareUnsigned(a.minor, b.minor);
        }
        if (at < a.key.length && at < b.key.length) {
            return Byte.compareUnsigned(a.key[at], b.key[at]);
        }
        int next = Byte.compareUnsigned(joinedByte(a, at), joinedByte(b, at));
        return next != 0
                ? next
                : Arrays.compareUnsigned(joined(a.key, a.time, a.minor), joined(b.key, b.time, b.minor));
    }

    private static byte joinedByte(Entry entry, int at) {
        return at < entry.key.length ? entry.key[at] : (byte) (entry.time >>> (Long.SIZE - Byte.SIZE));
    }

    private int compareByTime(Entry a, Entry b) {
        if (a.time != b.time) {
            return Long.compare(a.time, b.time);
        }
        if (a.minor != b.minor && minorBeforeKey) {
            return Long.compare(a.minor, b.minor);
        }
        if (a.key.length != b.key.length && shape.persistent() && shape.keepsDuplicates()) {
            // As on disk, where the sequence follows the key directly.
            return Arrays.compareUnsigned(timeKey(a), timeKey(b));
        }
        int byKey = Arrays.compareUnsigned(a.key, b.key);
        return byKey != 0 ? byKey : Long.compare(a.minor, b.minor);
    }

    private byte[] timeKey(Entry entry) {
        return putInTimeOrder(ByteBuffer.allocate(entry.key.length + suffixLength), entry)
                .array();
    }
}
