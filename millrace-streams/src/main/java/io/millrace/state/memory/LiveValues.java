package io.millrace.state.memory;

import io.millrace.state.LiveRows;
import io.millrace.state.Row;
import io.millrace.state.StoreKind;
import io.millrace.support.Aliasing;
import io.millrace.support.ObjectSize;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the rows that one operator updates as objects, for as long as their writes are pending. Confirmed rows, and
 * the earlier rows that a pending write remembers, are always bytes, so no update in place can reach them.
 */
final class LiveValues<V> implements LiveRows<V> {
    /** One update of a small object in so many is serialized, to learn how large their rows are. */
    private static final int MEASURED = 64;

    /** A larger object's own earlier bytes stand in for it, until it has doubled or halved. */
    private static final int SMALL_BYTES = 1 << 10;

    /** An object is not worth keeping if it is larger. */
    private static final int MAX_BYTES = 64 << 20;

    /** An object with more parts is estimated only now and then, so that an update's cost does not grow with it. */
    private static final int VISITS_PER_UPDATE = 32;

    /** An object counts as this much on top of its row, and twice its size: once for the bytes that it will become. */
    private static final int OVERHEAD_BYTES = 64;

    final Codec<V> codec;
    private final WriteBackStore store;

    private final ObjectSize sizes = new ObjectSize();

    /** As long as the small row that was measured last. It is never read. */
    private byte[] standIn = new byte[1];

    private int updates;

    LiveValues(WriteBackStore store, Codec<V> codec) {
        this.store = store;
        this.codec = codec;
    }

    @Override
    public boolean update(byte[] key, long startMs, long timestampMs, Update<V> update) {
        store.beforeWrite(key, startMs, 0);
        V old = null;
        byte[] oldBytes = null;
        long resultMs = timestampMs;
        boolean done = false;
        LiveValue<V> live;
        synchronized (store.lock) {
            if (store.hasExpiredLocked(startMs)) {
                return false;
            }
            Entry entry = store.findLocked(key, startMs, 0);
            live = liveOf(entry);
            if (live == null) {
                entry = store.getLocked(key, startMs, 0, Reader.OWNER);
            }
            if (entry != null) {
                resultMs = Math.max(resultMs, entry.timestampMs);
            }
            if (live == null) {
                oldBytes = entry == null ? null : entry.value();
            } else if (live.immutable) {
                old = live.object;
            } else {
                // A reader must not serialize the object while it changes, and a snapshot needs it as it is now.
                store.scans.beforeWrite(live.write.entry);
                if (!live.unserialized) {
                    // If the update fails half way, the bytes stand.
                    live.write.live = null;
                }
                putLocked(key, startMs, resultMs, update.apply(live.object), update, true, live);
                done = true;
            }
        }
        if (!done) {
            old = old != null ? codec.reread(old) : oldBytes != null ? codec.read(oldBytes) : null;
            V result = update.apply(old);
            synchronized (store.lock) {
                putLocked(key, startMs, resultMs, result, update, old != null, live);
            }
        }
        store.afterWrite(false);
        return true;
    }

    /** Another operator's object, as in a cogroup, is the same row by the same serde. */
    @SuppressWarnings("unchecked")
    private @Nullable LiveValue<V> liveOf(@Nullable Entry entry) {
        return entry == null || entry.pending == null ? null : (LiveValue<V>) entry.pending.live;
    }

    /**
     * @param hadRow false if the result may be, or be made of, what an initializer gives to every row
     * @param live what the row had before the update
     */
    private void putLocked(
            byte[] key,
            long startMs,
            long timestampMs,
            @Nullable V result,
            Update<V> update,
            boolean hadRow,
            @Nullable LiveValue<V> live) {
        boolean immutable = result != null && Aliasing.isImmutable(result.getClass());
        Entry entry = store.findLocked(key, startMs, 0);
        long heapBytes = ObjectSize.UNKNOWN;
        int estimateLasts = 0;
        if (result != null && (immutable || (hadRow && !update.exposes(result)))) {
            if (live != null && live.estimateLasts > 0) {
                heapBytes = live.heapBytes;
                estimateLasts = live.estimateLasts - 1;
            } else {
                heapBytes = sizes.of(result);
                estimateLasts = sizes.objects() / VISITS_PER_UPDATE;
            }
        }
        boolean keeps = heapBytes != ObjectSize.UNKNOWN && heapBytes <= MAX_BYTES;
        boolean small = heapBytes <= SMALL_BYTES;
        long heapBytesOfRow = live == null ? 0 : live.heapBytesOfRow;
        boolean defers = keeps
                && (small
                        ? updates++ % MEASURED != 0
                        : heapBytes < 2 * heapBytesOfRow && heapBytesOfRow < 2 * heapBytes);
        byte[] bytes;
        if (defers) {
            bytes = entry != null && entry.value != null && entry.value.length > standIn.length ? entry.value : standIn;
        } else {
            bytes = result == null ? null : codec.write(result);
            if (bytes != null && keeps && small && bytes.length != standIn.length) {
                standIn = new byte[bytes.length];
            }
        }
        if (store.layout.kind == StoreKind.WINDOW) {
            store.observeLocked(startMs, bytes);
        }
        PendingWrite write = store.putLocked(
                        key,
                        startMs,
                        0,
                        bytes,
                        bytes == null ? store.input.timestamp() : timestampMs,
                        Row.NO_HEADERS,
                        true)
                .pending;
        if (!keeps || result == null || write == null) {
            return;
        }
        if (live == null || live.write != write || live.owner != this) {
            live = new LiveValue<>(this, write, result);
        }
        live.object = result;
        live.immutable = immutable;
        live.unserialized = defers;
        live.heapBytes = heapBytes;
        live.heapBytesOfRow = defers ? heapBytesOfRow : heapBytes;
        live.estimateLasts = estimateLasts;
        store.hasLiveValues = true;
        write.live = live;
        store.countLocked(write, OVERHEAD_BYTES + 2 * (int) heapBytes);
    }

    /** From any thread. */
    void serialize(LiveValue<V> live) {
        synchronized (store.lock) {
            if (live.unserialized && live.write.live == live) {
                store.replaceStandInLocked(live.write, codec.write(live.object));
                live.unserialized = false;
                live.heapBytesOfRow = live.heapBytes;
            }
        }
    }
}
