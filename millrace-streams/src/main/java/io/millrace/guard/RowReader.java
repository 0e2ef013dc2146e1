package io.millrace.guard;

import io.millrace.plan.NodeSpec;
import io.millrace.plan.Plan;
import io.millrace.plan.PlannedStore;
import io.millrace.state.ShapedStoreBuilder;
import io.millrace.state.StoreKind;
import io.millrace.support.DefaultSerdes;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.streams.StreamsConfig;
import org.jspecify.annotations.Nullable;

/**
 * How a topology reads one store or repartition topic. A deserializer is null if the application cannot provide it.
 *
 * @param keySuffixBytes what a record's key has after the serde's bytes, or {@link #OPERATORS_ROWS}
 */
record RowReader(@Nullable Deserializer<?> keys, @Nullable Deserializer<?> values, int keySuffixBytes) {
    /** An operator wraps the serdes' bytes in rows of its own. */
    static final int OPERATORS_ROWS = -1;

    /** By the name of the store or topic. Stores of the user's own making have no serdes that could be seen. */
    static Map<String, RowReader> allOf(Plan plan) {
        StreamsConfig config = plan.config().applicationConfigs;
        DefaultSerdes defaults = new DefaultSerdes(once(config::defaultKeySerde), once(config::defaultValueSerde));
        Map<String, RowReader> readers = new HashMap<>();
        for (PlannedStore store : plan.whole().stores()) {
            if (store.builder() instanceof ShapedStoreBuilder<?> ours) {
                readers.put(
                        store.name(),
                        new RowReader(
                                ifAny(() -> defaults.key(ours.keySerde()).deserializer()),
                                ifAny(() -> defaults.value(ours.valueSerde()).deserializer()),
                                keySuffixBytes(ours.shape().kind(), store.keepsTime())));
            }
        }
        for (NodeSpec.Source<?, ?> source : plan.whole().sources()) {
            source.topics().stream()
                    .filter(plan.repartitionTopics()::containsKey)
                    .forEach(topic -> readers.put(
                            topic,
                            new RowReader(
                                    ifAny(() -> defaults.keyDeserializer(source.keys())),
                                    ifAny(() -> defaults.valueDeserializer(source.values())),
                                    0)));
        }
        return readers;
    }

    private static int keySuffixBytes(StoreKind kind, boolean keepsTime) {
        return switch (kind) {
            case KEY_VALUE -> keepsTime ? OPERATORS_ROWS : 0;
            case VERSIONED -> 0;
            case WINDOW -> Long.BYTES + Integer.BYTES;
            case SESSION -> 2 * Long.BYTES;
        };
    }

    private static <T> Supplier<T> once(Supplier<T> costly) {
        Map<Supplier<T>, T> made = new HashMap<>();
        return () -> made.computeIfAbsent(costly, Supplier::get);
    }

    // A serde that is missing or broken fails the task that needs it, with a better message.
    private static @Nullable Deserializer<?> ifAny(Supplier<Deserializer<?>> choice) {
        try {
            return choice.get();
        } catch (RuntimeException e) {
            return null;
        }
    }

    StateLocation.Encodings encodings() {
        return new StateLocation.Encodings(
                keys == null ? Encoding.UNKNOWN : Encoding.of(keys),
                values == null ? Encoding.UNKNOWN : Encoding.of(values));
    }
}
