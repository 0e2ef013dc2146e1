package io.millrace.state.apache;

import io.millrace.state.ApacheLayout;
import io.millrace.state.Row;
import io.millrace.state.StoreKind;
import io.millrace.state.StoreSpec;
import io.millrace.state.rocksdb.Loader;
import io.millrace.state.typed.ValueLayout;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.function.Consumer;

/** Windows and sessions. A key has a window's start and sequence, or a session's end and start. */
final class TimedFormat implements RowFormat {
    private static final byte ROW = 0;
    private static final byte INDEX = 1;

    private final ApacheLayout apache;
    private final ValueLayout values;
    private final boolean sessions;
    private final int suffixLength;

    TimedFormat(StoreSpec spec, ValueLayout values) {
        this.apache = spec.apache();
        this.values = values;
        this.sessions = spec.shape().kind() == StoreKind.SESSION;
        this.suffixLength = Long.BYTES + (sessions ? Long.BYTES : Integer.BYTES);
    }

    @Override
    public void read(byte[] storedKey, byte[] value, Consumer<StoredRow> rows) {
        ByteBuffer in = ByteBuffer.wrap(storedKey);
        if (apache.isByTime() && in.get() == INDEX) {
            return;
        }
        byte[] key = new byte[in.remaining() - suffixLength];
        long time;
        long minor;
        if (!apache.isByTime()) {
            time = in.get(key).getLong();
            minor = sessions ? in.getLong() : in.getInt();
        } else if (sessions) {
            time = in.getLong();
            minor = in.getLong();
            in.get(key);
        } else {
            time = in.getLong();
            minor = in.get(key).getInt();
        }
        Row row = values.unpack(key, 0, 0, value);
        rows.accept(new StoredRow(
                key,
                time,
                minor,
                Objects.requireNonNull(row.value()),
                values.hasTimestamp() ? row.timestampMs() : time,
                row.headers()));
    }

    @Override
    public void write(StoredRow row, Loader target) {
        byte[] value = Objects.requireNonNull(values.pack(row.value(), row.timestampMs(), row.headers()));
        int length = row.key().length + suffixLength;
        if (!apache.isByTime()) {
            target.put(byKey(ByteBuffer.allocate(length), row), value);
            return;
        }
        ByteBuffer key = ByteBuffer.allocate(1 + length).put(ROW).putLong(row.time());
        target.put(
                (sessions
                                ? key.putLong(row.minor()).put(row.key())
                                : key.put(row.key()).putInt((int) row.minor()))
                        .array(),
                value);
        if (apache.order() == ApacheLayout.Order.BY_TIME_AND_KEY) {
            target.put(byKey(ByteBuffer.allocate(1 + length).put(INDEX), row), new byte[0]);
        }
    }

    private byte[] byKey(ByteBuffer out, StoredRow row) {
        out.put(row.key()).putLong(row.time());
        return (sessions ? out.putLong(row.minor()) : out.putInt((int) row.minor())).array();
    }
}
