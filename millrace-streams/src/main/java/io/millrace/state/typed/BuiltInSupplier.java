package io.millrace.state.typed;

import io.millrace.state.ApacheLayout;
import io.millrace.state.StoreKind;
import io.millrace.state.StoreShape;
import io.millrace.support.Durations;
import java.time.Duration;
import java.util.Objects;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.state.HeadersBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.SessionBytesStoreSupplier;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.StoreSupplier;
import org.apache.kafka.streams.state.VersionedBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowStore;

/**
 * A supplier of one of our stores. Builders read its shape and go straight to the rows; {@code get()} serves
 * applications that wrap the byte store in one of their own.
 */
public abstract class BuiltInSupplier {
    private static final long MIN_SEGMENT_MS = 60_000;

    final StoreShape shape;
    /** The richest format that it keeps if it is persistent. In memory, a store keeps whatever it is given. */
    final DslStoreFormat format;

    private final String name;

    private ApacheLayout.Order order = ApacheLayout.Order.BY_KEY;

    private BuiltInSupplier(String name, StoreShape shape, DslStoreFormat format) {
        this.name = Objects.requireNonNull(name, "name must not be null");
        this.shape = shape;
        this.format = format;
    }

    public static KeyValueBytesStoreSupplier keyValue(String name, boolean persistent, DslStoreFormat format) {
        StoreShape shape = StoreShape.keyValue(persistent);
        return format == DslStoreFormat.HEADERS
                ? new OfKeyValuesWithHeaders(name, shape)
                : new OfKeyValues(name, shape, format);
    }

    /** Notes, on a supplier that was made just now, that Kafka Streams has another order in its files than by key. */
    public static <S extends StoreSupplier<?>> S ordered(ApacheLayout.Order order, S supplier) {
        ((BuiltInSupplier) supplier).order = order;
        return supplier;
    }

    /** For an operator's buffer that Kafka Streams keeps on the heap, or does not have. */
    public static KeyValueBytesStoreSupplier buffer(String name, DslStoreFormat format) {
        return ordered(ApacheLayout.Order.NONE, keyValue(name, true, format));
    }

    public static KeyValueBytesStoreSupplier graceBuffer(String name) {
        return ordered(ApacheLayout.Order.GRACE_BUFFER, keyValue(name, true, DslStoreFormat.PLAIN));
    }

    public static KeyValueBytesStoreSupplier lru(String name, int maxRows) {
        require(maxRows >= 0, "maxCacheSize must be zero or more");
        return new OfKeyValues(
                name, new StoreShape(StoreKind.KEY_VALUE, false, 0, 0, 0, false, maxRows), DslStoreFormat.PLAIN);
    }

    public static VersionedBytesStoreSupplier versioned(String name, Duration historyRetention) {
        long retentionMs = nonNegative(historyRetention, "historyRetention");
        return versioned(name, historyRetention, Duration.ofMillis(defaultSegmentMs(retentionMs)));
    }

    public static VersionedBytesStoreSupplier versioned(
            String name, Duration historyRetention, Duration segmentInterval) {
        long retentionMs = nonNegative(historyRetention, "historyRetention");
        long segmentMs = Durations.millis(segmentInterval, "segmentInterval");
        require(segmentMs > 0, "segmentInterval must be above zero");
        return new OfVersions(
                name,
                new StoreShape(StoreKind.VERSIONED, true, retentionMs, segmentMs, 0, false, StoreShape.UNBOUNDED));
    }

    public static WindowBytesStoreSupplier window(
            String name,
            boolean persistent,
            DslStoreFormat format,
            Duration retention,
            Duration size,
            boolean keepsDuplicates) {
        Objects.requireNonNull(name, "name must not be null");
        long retentionMs = nonNegative(retention, "retentionPeriod");
        long sizeMs = nonNegative(size, "windowSize");
        require(
                sizeMs <= retentionMs,
                "Window store %s has windows of %s, but retains them for only %s.".formatted(name, size, retention));
        StoreShape shape = timed(StoreKind.WINDOW, persistent, retentionMs, sizeMs, keepsDuplicates);
        return format == DslStoreFormat.HEADERS
                ? new OfWindowsWithHeaders(name, shape)
                : new OfWindows(name, shape, format);
    }

    public static SessionBytesStoreSupplier session(
            String name, boolean persistent, DslStoreFormat format, Duration retention) {
        StoreShape shape = timed(StoreKind.SESSION, persistent, nonNegative(retention, "retentionPeriod"), 0, false);
        return format == DslStoreFormat.HEADERS
                ? new OfSessionsWithHeaders(name, shape)
                : new OfSessions(name, shape, DslStoreFormat.PLAIN);
    }

    private static StoreShape timed(
            StoreKind kind, boolean persistent, long retentionMs, long sizeMs, boolean keepsDuplicates) {
        return new StoreShape(
                kind,
                persistent,
                retentionMs,
                defaultSegmentMs(retentionMs),
                sizeMs,
                keepsDuplicates,
                StoreShape.UNBOUNDED);
    }

    private static long defaultSegmentMs(long retentionMs) {
        return Math.max(retentionMs / 2, MIN_SEGMENT_MS);
    }

    private static long nonNegative(Duration duration, String name) {
        long ms = Durations.millis(duration, name);
        require(ms >= 0, name + " must be zero or more");
        return ms;
    }

    private static void require(boolean condition, String message) {
        if (!condition) {
            throw new IllegalArgumentException(message);
        }
    }

    public final String name() {
        return name;
    }

    final ApacheLayout apacheLayout() {
        return new ApacheLayout(order, format);
    }

    public final String metricsScope() {
        return shape.metricsScope();
    }

    /** In memory, rows expire one by one. */
    public final long segmentIntervalMs() {
        return shape.persistent() ? shape.segmentMs() : 1;
    }

    public final long retentionPeriod() {
        return shape.retentionMs();
    }

    private static class OfKeyValues extends BuiltInSupplier implements KeyValueBytesStoreSupplier {
        OfKeyValues(String name, StoreShape shape, DslStoreFormat format) {
            super(name, shape, format);
        }

        @Override
        public KeyValueStore<Bytes, byte[]> get() {
            return ByteStores.keyValue(this);
        }
    }

    private static final class OfKeyValuesWithHeaders extends OfKeyValues implements HeadersBytesStoreSupplier {
        OfKeyValuesWithHeaders(String name, StoreShape shape) {
            super(name, shape, DslStoreFormat.HEADERS);
        }
    }

    private static final class OfVersions extends BuiltInSupplier implements VersionedBytesStoreSupplier {
        OfVersions(String name, StoreShape shape) {
            super(name, shape, DslStoreFormat.TIMESTAMPED);
        }

        @Override
        public KeyValueStore<Bytes, byte[]> get() {
            return ByteStores.versioned(this);
        }

        @Override
        public long historyRetentionMs() {
            return shape.retentionMs();
        }
    }

    private static class OfWindows extends BuiltInSupplier implements WindowBytesStoreSupplier {
        OfWindows(String name, StoreShape shape, DslStoreFormat format) {
            super(name, shape, format);
        }

        @Override
        public WindowStore<Bytes, byte[]> get() {
            return ByteStores.window(this);
        }

        @Override
        public long windowSize() {
            return shape.windowSizeMs();
        }

        @Override
        public boolean retainDuplicates() {
            return shape.keepsDuplicates();
        }
    }

    private static final class OfWindowsWithHeaders extends OfWindows implements HeadersBytesStoreSupplier {
        OfWindowsWithHeaders(String name, StoreShape shape) {
            super(name, shape, DslStoreFormat.HEADERS);
        }
    }

    private static class OfSessions extends BuiltInSupplier implements SessionBytesStoreSupplier {
        OfSessions(String name, StoreShape shape, DslStoreFormat format) {
            super(name, shape, format);
        }

        @Override
        public SessionStore<Bytes, byte[]> get() {
            return ByteStores.session(this);
        }
    }

    private static final class OfSessionsWithHeaders extends OfSessions implements HeadersBytesStoreSupplier {
        OfSessionsWithHeaders(String name, StoreShape shape) {
            super(name, shape, DslStoreFormat.HEADERS);
        }
    }
}
