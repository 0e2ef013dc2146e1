package io.millrace.state.typed;

import io.millrace.state.KeyValueRows;
import io.millrace.state.Lifetime;
import io.millrace.state.RecordRestoreCallback;
import io.millrace.state.Row;
import io.millrace.state.Rows;
import io.millrace.state.SessionRows;
import io.millrace.state.StoreSpec;
import io.millrace.state.TaskState;
import io.millrace.state.WindowRows;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.state.HeadersBytesStore;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.TimestampedBytesStore;
import org.apache.kafka.streams.state.VersionedBytesStore;
import org.apache.kafka.streams.state.WindowStore;

/**
 * Our stores as the byte stores that applications wrap. Values are opaque here, and whatever is around the store writes
 * the changelog. So the rows are unlogged, under a name of their own, and are restored as any application's store is.
 */
final class ByteStores {
    private ByteStores() {}

    static KeyValueStore<Bytes, byte[]> keyValue(BuiltInSupplier supplier) {
        var core = core(
                supplier,
                TaskState::openKeyValue,
                (rows, record) -> rows.put(record.key(), record.value(), record.timestamp(), Row.NO_HEADERS));
        return switch (supplier.format) {
            case PLAIN -> TypedKeyValueStore.plain(core, Access.BUILDER);
            case TIMESTAMPED -> new TimestampedKeyValues(core);
            case HEADERS -> new KeyValuesWithHeaders(core);
        };
    }

    static WindowStore<Bytes, byte[]> window(BuiltInSupplier supplier) {
        var core = core(supplier, TaskState::openWindow, (rows, record) -> {
            int length = record.key().length - Long.BYTES - Integer.BYTES;
            long startMs = ByteBuffer.wrap(record.key()).getLong(length);
            rows.put(Arrays.copyOf(record.key(), length), startMs, record.value(), record.timestamp(), Row.NO_HEADERS);
        });
        return switch (supplier.format) {
            case PLAIN -> TypedWindowStore.plain(core, Access.BUILDER);
            case TIMESTAMPED -> new TimestampedWindows(core);
            case HEADERS -> new WindowsWithHeaders(core);
        };
    }

    static SessionStore<Bytes, byte[]> session(BuiltInSupplier supplier) {
        var core = core(supplier, TaskState::openSession, (rows, record) -> {
            int length = record.key().length - 2 * Long.BYTES;
            ByteBuffer key = ByteBuffer.wrap(record.key());
            rows.put(
                    Arrays.copyOf(record.key(), length),
                    key.getLong(length + Long.BYTES),
                    key.getLong(length),
                    record.value(),
                    record.timestamp(),
                    Row.NO_HEADERS);
        });
        return supplier.format == DslStoreFormat.HEADERS
                ? new SessionsWithHeaders(core)
                : TypedSessionStore.plain(core, Access.BUILDER);
    }

    static VersionedBytesStore versioned(BuiltInSupplier supplier) {
        var core = core(
                supplier,
                TaskState::openVersioned,
                (rows, record) -> rows.put(record.key(), record.value(), record.timestamp()));
        return new VersionedByteStore(new TypedVersionedStore<>(core, Access.BUILDER));
    }

    private static <R extends Rows<R>> StoreCore<Bytes, byte[], R> core(
            BuiltInSupplier supplier,
            BiFunction<TaskState, StoreSpec, R> open,
            BiConsumer<R, ConsumerRecord<byte[], byte[]>> restore) {
        StoreSpec spec = new StoreSpec(supplier.name(), supplier.shape, DslStoreFormat.PLAIN, false, false);
        return new StoreCore<>(spec, DslStoreFormat.PLAIN, null, Serdes.Bytes(), Serdes.ByteArray(), (host, root) -> {
            R rows = open.apply(
                    host.state(),
                    new StoreSpec(
                            spec.name() + TaskState.REGISTERED_ROWS_SUFFIX,
                            spec.shape(),
                            spec.format(),
                            false,
                            false,
                            Lifetime.RETENTION,
                            supplier.apacheLayout()));
            host.register(
                    root, (RecordRestoreCallback) records -> records.forEach(record -> restore.accept(rows, record)));
            return rows;
        });
    }

    private static final class TimestampedKeyValues extends TypedKeyValueStore<Bytes, byte[], byte[]>
            implements TimestampedBytesStore {
        TimestampedKeyValues(StoreCore<Bytes, byte[], KeyValueRows> core) {
            super(core, Form.plain(), Access.BUILDER);
        }
    }

    private static final class KeyValuesWithHeaders extends TypedKeyValueStore<Bytes, byte[], byte[]>
            implements HeadersBytesStore {
        KeyValuesWithHeaders(StoreCore<Bytes, byte[], KeyValueRows> core) {
            super(core, Form.plain(), Access.BUILDER);
        }
    }

    private static class TimestampedWindows extends TypedWindowStore<Bytes, byte[], byte[]>
            implements TimestampedBytesStore {
        TimestampedWindows(StoreCore<Bytes, byte[], WindowRows> core) {
            super(core, Form.plain(), Access.BUILDER);
        }
    }

    private static final class WindowsWithHeaders extends TimestampedWindows implements HeadersBytesStore {
        WindowsWithHeaders(StoreCore<Bytes, byte[], WindowRows> core) {
            super(core);
        }
    }

    private static final class SessionsWithHeaders extends TypedSessionStore<Bytes, byte[], byte[]>
            implements HeadersBytesStore {
        SessionsWithHeaders(StoreCore<Bytes, byte[], SessionRows> core) {
            super(core, Form.plain(), Access.BUILDER);
        }
    }
}
