package org.apache.kafka.streams.state;

import io.millrace.state.ApacheLayout;
import io.millrace.state.typed.BuiltInSupplier;
import java.util.Objects;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.jspecify.annotations.Nullable;

/** The two places where the DSL can keep its stores without an application's help. */
public class BuiltInDslStoreSuppliers {
    public static final DslStoreSuppliers ROCKS_DB = new RocksDBDslStoreSuppliers();
    public static final DslStoreSuppliers IN_MEMORY = new InMemoryDslStoreSuppliers();

    /** Persistent stores, the default. */
    public static class RocksDBDslStoreSuppliers implements DslStoreSuppliers {
        @Override
        public KeyValueBytesStoreSupplier keyValueStore(DslKeyValueParams params) {
            return BuiltInSupplier.keyValue(params.name(), true, params.dslStoreFormat());
        }

        @Override
        public WindowBytesStoreSupplier windowStore(DslWindowParams params) {
            // Results that are emitted when their window closes take their timestamps from the store.
            boolean emitsOnClose = emitsOnClose(params.emitStrategy());
            DslStoreFormat format = Objects.requireNonNullElse(params.dslStoreFormat(), DslStoreFormat.TIMESTAMPED);
            WindowBytesStoreSupplier supplier = BuiltInSupplier.window(
                    params.name(),
                    true,
                    emitsOnClose && format == DslStoreFormat.PLAIN ? DslStoreFormat.TIMESTAMPED : format,
                    params.retentionPeriod(),
                    params.windowSize(),
                    params.retainDuplicates());
            ApacheLayout.Order byTime =
                    params.isSlidingWindow() ? ApacheLayout.Order.BY_TIME_AND_KEY : ApacheLayout.Order.BY_TIME;
            return emitsOnClose ? BuiltInSupplier.ordered(byTime, supplier) : supplier;
        }

        @Override
        public SessionBytesStoreSupplier sessionStore(DslSessionParams params) {
            SessionBytesStoreSupplier supplier =
                    BuiltInSupplier.session(params.name(), true, params.storeFormat(), params.retentionPeriod());
            return emitsOnClose(params.emitStrategy())
                    ? BuiltInSupplier.ordered(ApacheLayout.Order.BY_TIME_AND_KEY, supplier)
                    : supplier;
        }

        private static boolean emitsOnClose(@Nullable EmitStrategy strategy) {
            return strategy != null && strategy.type() == EmitStrategy.StrategyType.ON_WINDOW_CLOSE;
        }
    }

    /** Stores on the heap, which keep any format. */
    public static class InMemoryDslStoreSuppliers implements DslStoreSuppliers {
        @Override
        public KeyValueBytesStoreSupplier keyValueStore(DslKeyValueParams params) {
            return Stores.inMemoryKeyValueStore(params.name());
        }

        @Override
        public WindowBytesStoreSupplier windowStore(DslWindowParams params) {
            return Stores.inMemoryWindowStore(
                    params.name(), params.retentionPeriod(), params.windowSize(), params.retainDuplicates());
        }

        @Override
        public SessionBytesStoreSupplier sessionStore(DslSessionParams params) {
            return Stores.inMemorySessionStore(params.name(), params.retentionPeriod());
        }
    }
}
