package io.millrace.state.memory;

import io.millrace.state.EmitListener;
import io.millrace.state.Footprint;
import io.millrace.state.NextKeys;
import io.millrace.state.Row;
import io.millrace.state.Rows;
import io.millrace.state.StoreKind;
import io.millrace.state.StoreSpec;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.query.Position;

/** What all kinds of store share: a store, seen by one kind of reader. */
abstract class WriteBackRows<R extends Rows<R>> implements Rows<R>, Footprint {
    final WriteBackStore store;
    final Reader reader;

    WriteBackRows(WriteBackStore store, Reader reader) {
        this.store = store;
        this.reader = reader;
    }

    abstract R seenBy(Reader other);

    /** Applies a record of the log, which has a key. The caller holds the task's lock. */
    abstract void restoreLocked(ConsumerRecord<byte[], byte[]> record);

    @Override
    public final StoreSpec spec() {
        return store.spec;
    }

    @Override
    public final boolean emitTo(EmitListener listener) {
        return store.emitTo(listener);
    }

    @Override
    public final boolean holdsUpdates() {
        return store.heldBytes() > 0;
    }

    @Override
    public final void emitHeldUpdates() {
        store.emitHeld();
    }

    @Override
    public final void hideHeldUpdates(boolean hidden) {
        store.hidesHeldUpdates = hidden;
    }

    @Override
    public final void pinHeldUpdates(boolean pinned) {
        store.pinHeldUpdates(pinned);
    }

    @Override
    public final void onExpiredWrite(Runnable action) {
        store.onExpiredWrite(action);
    }

    @Override
    public final R shared(IsolationLevel isolation) {
        return seenBy(isolation == IsolationLevel.READ_COMMITTED ? Reader.SHARED_CONFIRMED : Reader.SHARED);
    }

    @Override
    public final Position position() {
        return store.position(reader);
    }

    @Override
    public final boolean isOpen() {
        return store.isOpen();
    }

    @Override
    public final long rowsInMemory() {
        synchronized (store.lock) {
            return store.segments.oldestFirst().stream()
                    .mapToLong(segment -> segment.rows)
                    .sum();
        }
    }

    @Override
    public final long heldBytes() {
        return store.heldBytes();
    }

    // The database is closed only after the store, and the store under this lock.
    @Override
    public final long diskProperty(String name) {
        synchronized (store.lock) {
            return store.isOpen() && store.spills() ? store.spill().property(name) : 0;
        }
    }

    final void requireOwner() {
        if (reader != Reader.OWNER) {
            throw new UnsupportedOperationException(
                    "Store '%s' can be written only by its task".formatted(store.spec.name()));
        }
    }

    final Header[] keptHeaders(ConsumerRecord<?, ?> record) {
        return store.layout.keepsHeaders ? record.headers().toArray() : Row.NO_HEADERS;
    }

    /** Splits the changelog key of a window or session, and moves the clock to its time. */
    final Entry restoredAddress(ConsumerRecord<byte[], byte[]> record) {
        if (record.key().length < store.layout.suffixLength) {
            throw new ProcessorStateException(
                    ("Store '%s' cannot be restored: the key at offset %d of %s-%d has no window. "
                                    + "If the store was of another kind before, give it a new name or reset the application.")
                            .formatted(store.spec.name(), record.offset(), record.topic(), record.partition()));
        }
        Entry address = store.layout.readInKeyOrder(ByteBuffer.wrap(record.key()));
        store.observeLocked(address.time, record.value());
        return address;
    }

    final void restoreLocked(List<ConsumerRecord<byte[], byte[]>> records) {
        store.requireOpen();
        boolean keyed = store.layout.kind == StoreKind.KEY_VALUE && store.segments.cleanBytes() > 0;
        for (int i = 0; i < records.size(); i++) {
            if (keyed && i % NextKeys.MAX == 0) {
                store.prefetch.keys(new NextKeys(records.listIterator(i)), 0);
            }
            ConsumerRecord<byte[], byte[]> record = records.get(i);
            if (record.key() != null) {
                restoreLocked(record);
                store.countInLog(record.key().length + Entry.length(record.value()));
            }
        }
        if (store.log != null && !store.log.written() && !records.isEmpty()) {
            // The log is an input, so queries may name its offsets as their bound.
            ConsumerRecord<byte[], byte[]> last = records.get(records.size() - 1);
            store.progress.current.reflect(new TopicPartition(last.topic(), last.partition()), last.offset());
        }
    }
}
