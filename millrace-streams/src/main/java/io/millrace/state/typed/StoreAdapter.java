package io.millrace.state.typed;

import io.millrace.state.EmitListener;
import io.millrace.state.InputCursor;
import io.millrace.state.RecordRestoreCallback;
import io.millrace.state.Row;
import io.millrace.state.StoreHost;
import io.millrace.state.StoreSpec;
import io.millrace.state.TaskState;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.processor.BatchingStateRestoreCallback;
import org.apache.kafka.streams.processor.CommitCallback;
import org.apache.kafka.streams.processor.StateRestoreCallback;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.query.Position;
import org.jspecify.annotations.Nullable;

/**
 * Gives an application's own byte store what ours have built in: a changelog, restore, a position, and merged updates.
 *
 * <p>Writes go straight to the store, so reads need no merging. Caching holds back only their changelog records and
 * emits, up to {@code statestore.cache.max.bytes}; beyond that the least recently written row goes first.
 */
final class StoreAdapter {
    private static final int HELD_ROW_OVERHEAD_BYTES = 128;

    final StoreSpec spec;
    final ValueLayout layout;
    private final Position position = Position.emptyPosition();
    private volatile Position committedPosition = Position.emptyPosition();
    private final StateStore store;
    private final StoreHost host;
    private final long maxHeldBytes;
    /** By changelog key. */
    private final Map<Bytes, Held> held = new LinkedHashMap<>();

    private long heldBytes;
    private long highestMs;
    private int sequence;
    private @Nullable EmitListener listener;

    private StoreAdapter(StateStore store, StoreSpec spec, StoreHost host) {
        this.store = store;
        this.spec = spec;
        this.host = host;
        this.layout = ValueLayout.of(spec);
        this.maxHeldBytes = spec.caching() ? host.cacheBytes() : 0;
    }

    static StoreAdapter open(StateStore store, StoreSpec spec, StoreHost host, StateStore root) {
        if (!(host instanceof StandaloneHost) && !spec.name().equals(store.name())) {
            // It would register under a name that has no changelog, and come back empty from every restore.
            throw new StreamsException(
                    "The supplier of store %s made a store named %s. Have both return the same name()."
                            .formatted(spec.name(), store.name()));
        }
        StoreAdapter adapter = new StoreAdapter(store, spec, host);
        Context context = adapter.new Context(root);
        store.init(context, root);
        if (!context.registered) {
            throw new StreamsException(
                    "Store %s did not register itself. Call context.register(root, callback) in its init()."
                            .formatted(spec.name()));
        }
        if (spec.caching() && !(host instanceof StandaloneHost)) {
            host.state().onEmitCached(spec.name(), () -> adapter.emitDownTo(0), () -> !adapter.held.isEmpty());
        }
        return adapter;
    }

    boolean emitTo(EmitListener receiver) {
        listener = receiver;
        return spec.caching();
    }

    Position position(IsolationLevel isolation) {
        return (isolation == IsolationLevel.READ_COMMITTED ? committedPosition : position).copy();
    }

    /** Passes on the store's view for an isolation level. A store that offers only itself shows its uncommitted writes. */
    <S> S isolated(S view, IsolationLevel isolation) {
        if (isolation == IsolationLevel.READ_COMMITTED && view == store && !(host instanceof StandaloneHost)) {
            throw new UnsupportedOperationException(
                    "Store %s cannot hide its uncommitted writes. Query it with READ_UNCOMMITTED, or implement readOnly(IsolationLevel) in %s."
                            .formatted(spec.name(), store.getClass().getName()));
        }
        return view;
    }

    boolean isOpen() {
        return store.isOpen();
    }

    /**
     * Writes a row.
     *
     * @param before reads the row that it replaces
     * @param put hands the store the packed value
     */
    void write(Row row, Supplier<@Nullable Row> before, Consumer<byte @Nullable []> put) {
        write(row, before, put, false);
    }

    /** The same, unless the store refuses the row as expired. Only reading it back tells, which is done if it is old enough. */
    boolean offer(Row row, long timeMs, Supplier<@Nullable Row> stored, Consumer<byte @Nullable []> put) {
        highestMs = Math.max(highestMs, timeMs);
        return write(
                row,
                stored,
                put,
                row.value() != null && highestMs - timeMs >= spec.shape().retentionMs());
    }

    private boolean write(Row row, Supplier<@Nullable Row> stored, Consumer<byte @Nullable []> put, boolean checks) {
        byte[] packed = layout.pack(row.value(), row.timestampMs(), row.headers());
        Bytes key = spec.caching() ? Bytes.wrap(changelogKey(row)) : null;
        Held earlier = key == null ? null : held.get(key);
        Row emitted = earlier != null ? earlier.emitted : key == null || listener == null ? null : stored.get();
        put.accept(packed);
        if (checks && stored.get() == null) {
            return false;
        }
        if (key == null) {
            wrote(row);
            return true;
        }
        advancePosition();
        release(key);
        Held update = new Held(row, emitted, host.input().copy());
        held.put(key, update);
        heldBytes += update.sizeBytes();
        emitDownTo(maxHeldBytes);
        return true;
    }

    /** Notes a write that is not held back. */
    void wrote(Row row) {
        advancePosition();
        log(row);
    }

    private void advancePosition() {
        InputCursor input = host.input();
        if (input.topic() != null) {
            position.withComponent(input.topic(), input.partition(), input.offset());
        }
    }

    private void emitDownTo(long limitBytes) {
        while (heldBytes > limitBytes) {
            Held eldest =
                    Objects.requireNonNull(release(held.keySet().iterator().next()));
            if (listener == null) {
                log(eldest.row);
            } else if (eldest.row.value() != null || eldest.emitted != null) {
                log(eldest.row);
                InputCursor input = host.input();
                InputCursor current = input.copy();
                input.moveTo(eldest.input);
                try {
                    listener.emit(eldest.row, eldest.emitted);
                } finally {
                    input.moveTo(current);
                }
            }
        }
    }

    private @Nullable Held release(Bytes key) {
        Held released = held.remove(key);
        heldBytes -= released == null ? 0 : released.sizeBytes();
        return released;
    }

    private void log(Row row) {
        if (!(host instanceof StandaloneHost)) {
            if (spec.shape().keepsDuplicates()) {
                sequence = (sequence + 1) & Integer.MAX_VALUE;
            }
            host.state().log(spec.name(), changelogKey(row), row.value(), row.timestampMs(), row.headers());
        }
    }

    private byte[] changelogKey(Row row) {
        byte[] key = row.key();
        return switch (spec.shape().kind()) {
            case KEY_VALUE, VERSIONED -> key;
            case WINDOW ->
                ByteBuffer.allocate(key.length + Long.BYTES + Integer.BYTES)
                        .put(key)
                        .putLong(row.startMs())
                        .putInt(sequence)
                        .array();
            case SESSION ->
                ByteBuffer.allocate(key.length + 2 * Long.BYTES)
                        .put(key)
                        .putLong(row.endMs())
                        .putLong(row.startMs())
                        .array();
        };
    }

    private void restore(List<ConsumerRecord<byte[], byte[]>> records, StateRestoreCallback callback) {
        List<ConsumerRecord<byte[], byte[]>> packed = records.stream()
                .filter(record -> record.key() != null)
                .map(this::packed)
                .toList();
        if (spec.shape().keepsDuplicates()) {
            // A sequence that started again could give a new row the changelog key of a restored one.
            packed.forEach(record -> sequence =
                    Math.max(sequence, ByteBuffer.wrap(record.key()).getInt(record.key().length - Integer.BYTES)));
        }
        if (callback instanceof RecordRestoreCallback ours) {
            ours.restoreRecords(packed);
        } else if (callback instanceof BatchingStateRestoreCallback batching) {
            batching.restoreAll(packed.stream()
                    .map(record -> KeyValue.pair(record.key(), record.value()))
                    .toList());
        } else {
            packed.forEach(record -> callback.restore(record.key(), record.value()));
        }
    }

    private ConsumerRecord<byte[], byte[]> packed(ConsumerRecord<byte[], byte[]> record) {
        return new ConsumerRecord<>(
                record.topic(),
                record.partition(),
                record.offset(),
                record.timestamp(),
                record.timestampType(),
                ConsumerRecord.NULL_SIZE,
                ConsumerRecord.NULL_SIZE,
                record.key(),
                layout.pack(record.value(), record.timestamp(), record.headers().toArray()),
                record.headers(),
                record.leaderEpoch());
    }

    /** @param emitted the row as it was last emitted */
    private record Held(Row row, @Nullable Row emitted, InputCursor input) {
        long sizeBytes() {
            return HELD_ROW_OVERHEAD_BYTES
                    + length(row.key())
                    + length(row.value())
                    + length(emitted == null ? null : emitted.value())
                    + length(input.sourceRawKey())
                    + length(input.sourceRawValue());
        }

        private static long length(byte @Nullable [] bytes) {
            return bytes == null ? 0 : bytes.length;
        }
    }

    /** The store's context. Its task commits and closes the store itself, and restores it through this adapter. */
    private final class Context extends ForwardingHost {
        private final StateStore root;
        boolean registered;

        Context(StateStore root) {
            super(host);
            this.root = root;
        }

        @Override
        public void register(StateStore ignored, StateRestoreCallback callback, @Nullable CommitCallback onCommit) {
            registered = true;
            host.register(
                    host instanceof StandaloneHost ? root : store,
                    (RecordRestoreCallback) records -> restore(records, callback),
                    () -> {
                        committedPosition = position.copy();
                        if (onCommit != null) {
                            onCommit.onCommit();
                        }
                    });
        }

        @Override
        public TaskState state() {
            return host.state();
        }

        @Override
        public InputCursor input() {
            return host.input();
        }

        @Override
        public String serdeTopic(String name) {
            return host.serdeTopic(name);
        }

        @Override
        public long cacheBytes() {
            return host.cacheBytes();
        }

        @Override
        public void droppedExpired(String name) {
            host.droppedExpired(name);
        }
    }
}
