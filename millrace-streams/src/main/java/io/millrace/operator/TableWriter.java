package io.millrace.operator;

import io.millrace.node.OperatorContext;
import io.millrace.node.Receiver;
import io.millrace.state.KeyValueRows;
import io.millrace.state.LiveRows;
import io.millrace.state.Row;
import io.millrace.state.RowBacked;
import io.millrace.state.Rows;
import io.millrace.state.VersionedRows;
import java.util.Objects;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.state.VersionedKeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * The end of every operator whose result is a table without windows: writes the store, if there is one, and sends the
 * change on. A caching store sends it later, from its bytes; otherwise the live value is forwarded at once.
 */
public final class TableWriter<K, V> {
    private final OperatorContext<K, Change<V>> context;
    private final Receiver<K, Change<V>> out;
    private final boolean sendsOldValues;
    private final @Nullable RowCodec<K, V> codec;
    private final @Nullable KeyValueRows rows;
    private final @Nullable VersionedRows versions;
    private final boolean cached;

    public TableWriter(OperatorContext<K, Change<V>> context, Receiver<K, Change<V>> out, TableOutput output) {
        this.context = context;
        this.out = out;
        this.sendsOldValues = output.sendsOldValues();
        RowBacked<K, V, ?> store = output.isStored() ? context.<K, V, KeyValueRows>rowStore(output.store()) : null;
        Rows<?> any = store == null ? null : store.rows();
        this.codec = store == null ? null : new RowCodec<>(store);
        this.rows = any instanceof KeyValueRows current ? current : null;
        this.versions = any instanceof VersionedRows versioned ? versioned : null;
        this.cached = rows != null
                && codec != null
                && rows.emitTo(codec.forwarding(context, out, sendsOldValues, (key, row) -> key));
        if (output.isStored()) {
            context.shared(sharedName(output.store()), TableWriter.class, () -> this);
        }
    }

    /** One of the writers of a store in this task, which must have started. */
    public static TableWriter<?, ?> of(OperatorContext<?, ?> context, String store) {
        return context.shared(sharedName(store), TableWriter.class, () -> {
            throw new IllegalStateException("No table writes store " + store);
        });
    }

    private static String sharedName(String store) {
        return "writer of " + store;
    }

    /** Deletes a row that its store has, as a tombstone in the input would, at the time of the task's cursor. */
    public void delete(byte[] keyBytes) {
        Headers headers = context.input().headers();
        long timestampMs = context.input().timestamp();
        K key = codec().key(keyBytes, headers);
        V old = needsOldValues() ? codec().value(row(keyBytes), headers) : null;
        Objects.requireNonNull(rows).deleteKnown(keyBytes, timestampMs, codec().kept(headers));
        if (!cached) {
            out.accept(key, new Change<>(null, old, true), timestampMs, context.derive(headers));
        }
    }

    public boolean isStored() {
        return codec != null;
    }

    public boolean sendsOldValues() {
        return sendsOldValues;
    }

    /** Whether the old value passed to {@link #write} is looked at. A caching store finds its own. */
    public boolean needsOldValues() {
        return sendsOldValues && !cached;
    }

    /** Only for a stored table. */
    public RowCodec<K, V> codec() {
        return Objects.requireNonNull(codec);
    }

    /** Null unless its rows can be objects. That takes a cache, as an update that is sent on at once is no longer ours. */
    @Nullable
    LiveRows<V> live() {
        return cached && rows != null ? codec().live(rows) : null;
    }

    /** The current row of a stored table, good until the next write. */
    public @Nullable Row row(byte[] keyBytes) {
        return rows != null
                ? rows.get(keyBytes)
                : Objects.requireNonNull(versions).get(keyBytes);
    }

    /** The timestamp of what {@link #row} returned, or {@link RowCodec#NO_TIMESTAMP}. */
    public long timestampMs(@Nullable Row row) {
        return versions != null && row != null ? row.startMs() : codec().timestampMs(row);
    }

    /**
     * Updates one row.
     *
     * @param lookedUp the key's bytes if its row was just read, else null
     * @param isLatest what to tell downstream if the table has no store of its own to decide that
     * @param headers those of the input
     */
    public void write(
            K key,
            byte @Nullable [] lookedUp,
            @Nullable V newValue,
            @Nullable V oldValue,
            boolean isLatest,
            long timestampMs,
            Headers headers) {
        boolean latest = isLatest;
        if (codec != null) {
            Headers written = codec.headersToWrite(newValue, headers);
            byte[] keyBytes = codec.keyBytesToWrite(key, lookedUp, written);
            byte[] valueBytes = codec.valueBytes(newValue, written);
            if (rows != null) {
                // A deletion has no timestamp of its own.
                long rowTimestampMs = valueBytes == null ? context.input().timestamp() : timestampMs;
                rows.put(keyBytes, valueBytes, rowTimestampMs, codec.kept(written));
                if (cached) {
                    return;
                }
                latest = true;
            } else {
                long validToMs = Objects.requireNonNull(versions).put(keyBytes, valueBytes, timestampMs);
                if (validToMs == VersionedKeyValueStore.PUT_RETURN_CODE_NOT_PUT) {
                    return;
                }
                latest = validToMs == VersionedKeyValueStore.PUT_RETURN_CODE_VALID_TO_UNDEFINED;
            }
        }
        out.accept(
                key,
                new Change<>(newValue, sendsOldValues ? oldValue : null, latest),
                timestampMs,
                context.derive(headers));
    }
}
