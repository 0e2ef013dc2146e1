package io.millrace.state.tier;

import io.millrace.state.EmitListener;
import io.millrace.state.Footprint;
import io.millrace.state.Row;
import io.millrace.state.Rows;
import io.millrace.state.StoreSpec;
import java.nio.ByteBuffer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.query.Position;

/** What all kinds of store share: a table, seen by one kind of reader. */
abstract class TableRows<R extends Rows<R>> implements Rows<R>, Footprint {
    final Table table;
    final Reader reader;

    TableRows(Table table, Reader reader) {
        this.table = table;
        this.reader = reader;
    }

    abstract R seenBy(Reader other);

    /** Applies a record of the log, which has a key. The caller holds the task's lock. */
    abstract void restoreLocked(ConsumerRecord<byte[], byte[]> record);

    @Override
    public final StoreSpec spec() {
        return table.spec;
    }

    @Override
    public final boolean emitTo(EmitListener listener) {
        return table.emitTo(listener);
    }

    @Override
    public final boolean holdsUpdates() {
        return table.heldBytes() > 0;
    }

    @Override
    public final void emitHeldUpdates() {
        table.emitHeld();
    }

    @Override
    public final void hideHeldUpdates(boolean hidden) {
        table.hidesHeldUpdates = hidden;
    }

    @Override
    public final void pinHeldUpdates(boolean pinned) {
        table.pinHeldUpdates(pinned);
    }

    @Override
    public final void onExpiredWrite(Runnable action) {
        table.onExpiredWrite(action);
    }

    @Override
    public final R shared(IsolationLevel isolation) {
        return seenBy(isolation == IsolationLevel.READ_COMMITTED ? Reader.SHARED_CONFIRMED : Reader.SHARED);
    }

    @Override
    public final Position position() {
        return table.position(reader);
    }

    @Override
    public final boolean isOpen() {
        return table.isOpen();
    }

    @Override
    public final long rowsInMemory() {
        synchronized (table.lock) {
            return table.segments.oldestFirst().stream()
                    .mapToLong(segment -> segment.rows)
                    .sum();
        }
    }

    @Override
    public final long heldBytes() {
        return table.heldBytes();
    }

    // The database is closed only after the table, and the table under this lock.
    @Override
    public final long diskProperty(String name) {
        synchronized (table.lock) {
            return table.isOpen() && table.spills() ? table.spill().property(name) : 0;
        }
    }

    final void requireOwner() {
        if (reader != Reader.OWNER) {
            throw new UnsupportedOperationException(
                    "Store '%s' can be written only by its task".formatted(table.spec.name()));
        }
    }

    final Header[] keptHeaders(ConsumerRecord<?, ?> record) {
        return table.layout.keepsHeaders ? record.headers().toArray() : Row.NO_HEADERS;
    }

    /** Splits the changelog key of a window or session, and moves the clock to its time. */
    final Entry restoredAddress(ConsumerRecord<byte[], byte[]> record) {
        if (record.key().length < table.layout.suffixLength) {
            throw new ProcessorStateException(
                    ("Store '%s' cannot be restored: the key at offset %d of %s-%d has no window. "
                                    + "If the store was of another kind before, give it a new name or reset the application.")
                            .formatted(table.spec.name(), record.offset(), record.topic(), record.partition()));
        }
        Entry address = table.layout.readInKeyOrder(ByteBuffer.wrap(record.key()));
        table.observeLocked(address.time, record.value());
        return address;
    }
}
