package io.millrace.state.memory;

import io.millrace.state.ApacheLayout;
import io.millrace.state.Lifetime;
import io.millrace.state.LogPosition;
import io.millrace.state.StoreKind;
import io.millrace.state.StoreLog;
import io.millrace.state.StoreShape;
import io.millrace.state.StoreSpec;
import io.millrace.state.changelog.StoreProgress;
import io.millrace.state.rocksdb.UnreadableStoreException;
import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.streams.DslStoreFormat;
import org.jspecify.annotations.Nullable;

/** What a store's files say of it, so that they can be handed back to Kafka Streams without the application. */
record StoreDescription(StoreSpec spec, @Nullable StoreLog log) {
    void writeTo(DataOutput out) throws IOException {
        StoreShape shape = spec.shape();
        out.writeUTF(spec.name());
        out.writeUTF(shape.kind().name());
        out.writeLong(shape.retentionMs());
        out.writeLong(shape.segmentMs());
        out.writeBoolean(shape.keepsDuplicates());
        out.writeUTF(spec.format().name());
        out.writeUTF(spec.apache().order().name());
        out.writeUTF(spec.apache().supplied().name());
        out.writeUTF(log == null ? "" : log.topic());
        out.writeBoolean(log != null && log.written());
    }

    /** A description, and the positions that the files reflect. */
    record Found(StoreSpec spec, @Nullable StoreLog log, Map<Integer, LogPosition> positions) {}

    /** Empty for a note of release 0.1.0, which ends before the description. */
    static Optional<Found> in(byte[] progressNote) {
        try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(progressNote))) {
            in.readInt();
            in.readUTF();
            in.readUTF();
            StoreProgress progress = StoreProgress.readFrom(in);
            if (in.available() == 0) {
                return Optional.empty();
            }
            StoreDescription store = readFrom(in);
            return Optional.of(new Found(store.spec, store.log, progress.positions));
        } catch (IOException | IllegalArgumentException e) {
            throw new UnreadableStoreException("its position is damaged", e);
        }
    }

    private static StoreDescription readFrom(DataInput in) throws IOException {
        String name = in.readUTF();
        StoreShape shape = new StoreShape(
                StoreKind.valueOf(in.readUTF()),
                true,
                in.readLong(),
                in.readLong(),
                0,
                in.readBoolean(),
                StoreShape.UNBOUNDED);
        DslStoreFormat format = DslStoreFormat.valueOf(in.readUTF());
        ApacheLayout apache =
                new ApacheLayout(ApacheLayout.Order.valueOf(in.readUTF()), DslStoreFormat.valueOf(in.readUTF()));
        StoreLog log = new StoreLog(in.readUTF(), in.readBoolean());
        return new StoreDescription(
                new StoreSpec(name, shape, format, false, true, Lifetime.RETENTION, apache),
                log.topic().isEmpty() ? null : log);
    }
}
