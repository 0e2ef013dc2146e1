package io.millrace.state.memory;

import static org.apache.kafka.streams.state.VersionedKeyValueStore.PUT_RETURN_CODE_NOT_PUT;
import static org.apache.kafka.streams.state.VersionedKeyValueStore.PUT_RETURN_CODE_VALID_TO_UNDEFINED;

import io.millrace.state.Row;
import io.millrace.state.RowIterator;
import io.millrace.state.VersionedRows;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.NoSuchElementException;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * A versioned store. A version is filed under the time at which it was replaced, so it expires with that time's segment
 * and the latest never does. A deletion is a row that is valid for no time at all: it only ends the version before it.
 */
final class WriteBackVersions extends WriteBackRows<VersionedRows> implements VersionedRows {
    private static final long VERSION = 0;
    private static final long DELETION = 1;

    WriteBackVersions(WriteBackStore store, Reader reader) {
        super(store, reader);
    }

    @Override
    VersionedRows seenBy(Reader other) {
        return new WriteBackVersions(store, other);
    }

    @Override
    public @Nullable Row get(byte[] key) {
        return store.get(key, RowLayout.LATEST, VERSION, reader);
    }

    @Override
    public @Nullable Row get(byte[] key, long asOfMs) {
        Entry found;
        synchronized (store.lock) {
            found = store.handOutLocked(store.getLocked(key, RowLayout.LATEST, VERSION, reader), reader);
            if (found == null || found.timestampMs > asOfMs) {
                found = isBeyondHistory(asOfMs) ? null : firstEndingAfter(key, asOfMs);
            }
        }
        store.afterRead(reader);
        return found != null && found.minor == VERSION && found.timestampMs <= asOfMs ? found : null;
    }

    @Override
    public long put(byte[] key, byte @Nullable [] value, long timestampMs) {
        requireOwner();
        long validToMs;
        synchronized (store.lock) {
            store.requireOpen();
            validToMs = insert(key, value, timestampMs, false);
            store.announceLocked(
                    new Entry(store.layout, key, timestampMs, VERSION), value, timestampMs, Row.NO_HEADERS);
        }
        store.afterWrite(validToMs == PUT_RETURN_CODE_NOT_PUT);
        return validToMs;
    }

    /** Copies the versions at once, since a put moves rows and a scan in pages could see one twice. */
    @Override
    public RowIterator history(byte[] key, long fromMs, long toMs, boolean oldestFirst) {
        List<Row> versions = new ArrayList<>();
        synchronized (store.lock) {
            try (RowIterator rows = endingAfter(key, fromMs)) {
                while (rows.hasNext() && rows.peek().startMs() <= toMs) {
                    Entry row = (Entry) rows.next();
                    if (row.minor == VERSION) {
                        versions.add(row);
                    }
                }
            }
        }
        store.afterRead(reader);
        if (!oldestFirst) {
            Collections.reverse(versions);
        }
        return new Copied(versions);
    }

    @Override
    void restoreLocked(ConsumerRecord<byte[], byte[]> record) {
        insert(record.key(), record.value(), record.timestamp(), true);
    }

    private long insert(byte[] key, byte @Nullable [] value, long timestampMs, boolean restoring) {
        store.observeLocked(timestampMs);
        if (isBeyondHistory(timestampMs)) {
            return PUT_RETURN_CODE_NOT_PUT;
        }

        Entry next = store.getLocked(key, RowLayout.LATEST, VERSION, reader);
        if (next == null || next.timestampMs > timestampMs) {
            next = firstEndingAfter(key, timestampMs);
        }
        boolean splits = next != null && next.timestampMs <= timestampMs;
        long endMs = next == null ? RowLayout.LATEST : splits ? next.time : next.timestampMs;
        if (next != null && next.timestampMs < timestampMs) {
            write(key, timestampMs, VERSION, next.value(), next.timestampMs, restoring);
        }
        if (value != null || splits) {
            write(key, endMs, VERSION, value, timestampMs, restoring);
        }
        if (value == null) {
            write(key, timestampMs, DELETION, RowLayout.NO_BYTES, timestampMs, restoring);
        } else if (!splits && store.getLocked(key, timestampMs, DELETION, reader) != null) {
            write(key, timestampMs, DELETION, null, timestampMs, restoring);
        }
        return endMs == RowLayout.LATEST ? PUT_RETURN_CODE_VALID_TO_UNDEFINED : endMs;
    }

    private void write(byte[] key, long endMs, long minor, byte @Nullable [] value, long startMs, boolean restoring) {
        if (restoring) {
            store.restoreLocked(key, endMs, minor, value, startMs, Row.NO_HEADERS);
        } else {
            store.putLocked(key, endMs, minor, value, startMs, Row.NO_HEADERS, false);
        }
    }

    private boolean isBeyondHistory(long timestampMs) {
        return timestampMs
                < store.progress.of(reader).clock.closeTimeMs(spec().shape().retentionMs());
    }

    private @Nullable Entry firstEndingAfter(byte[] key, long timestampMs) {
        try (RowIterator rows = endingAfter(key, timestampMs)) {
            return rows.hasNext() ? (Entry) rows.next() : null;
        }
    }

    private RowIterator endingAfter(byte[] key, long timestampMs) {
        long fromMs = timestampMs == RowLayout.LATEST ? timestampMs : timestampMs + 1;
        return store.scan(Query.run(key, fromMs, RowLayout.LATEST, Long.MAX_VALUE, true), reader);
    }

    private static final class Copied implements RowIterator {
        private final List<Row> rows;
        private int next;

        Copied(List<Row> rows) {
            this.rows = rows;
        }

        @Override
        public boolean hasNext() {
            return next < rows.size();
        }

        @Override
        public Row peek() {
            if (!hasNext()) {
                throw new NoSuchElementException();
            }
            return rows.get(next);
        }

        @Override
        public Row next() {
            Row row = peek();
            next++;
            return row;
        }

        @Override
        public void close() {
            next = rows.size();
        }
    }
}
