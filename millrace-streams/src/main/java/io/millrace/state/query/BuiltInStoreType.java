package io.millrace.state.query;

import io.millrace.state.typed.StoreViews;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.AggregationWithHeaders;
import org.apache.kafka.streams.state.QueryableStoreType;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.apache.kafka.streams.state.ReadOnlySessionStore;
import org.apache.kafka.streams.state.ReadOnlyWindowStore;
import org.apache.kafka.streams.state.ValueAndTimestamp;
import org.apache.kafka.streams.state.ValueTimestampHeaders;
import org.apache.kafka.streams.state.internals.StateStoreProvider;
import org.jspecify.annotations.Nullable;

/** Reads the stores of one kind in one format, including those that keep more than it shows. */
public abstract class BuiltInStoreType<T> implements QueryableStoreType<T> {
    private final Class<?> kind;
    private final DslStoreFormat format;

    /** @param kind one of the three read-only store interfaces */
    protected BuiltInStoreType(Class<?> kind, DslStoreFormat format) {
        this.kind = kind;
        this.format = format;
    }

    @Override
    public boolean accepts(StateStore store) {
        return kind.isInstance(store) && StoreViews.covers(StoreViews.formatOf(store), format);
    }

    @Override
    public T create(StateStoreProvider provider, String name) {
        return view(() -> provider.stores(name, this), UnaryOperator.identity(), provider.defaultIsolationLevel());
    }

    /** Shows a partition in this format. One of ours does that itself, and any other gets a view around it. */
    @SuppressWarnings("unchecked") // The store has been accepted.
    final T narrow(StateStore store, IsolationLevel isolation) {
        StateStore narrowed = StoreViews.inFormat(store, format);
        return narrowed != null ? (T) narrowed : view(() -> List.of(store), this::narrowValue, isolation);
    }

    private @Nullable Object narrowValue(Object value) {
        if (value instanceof ValueTimestampHeaders<?> rich) {
            return format == DslStoreFormat.PLAIN
                    ? rich.value()
                    : ValueAndTimestamp.make(rich.value(), rich.timestamp());
        }
        return value instanceof AggregationWithHeaders<?> session
                ? session.aggregation()
                : ((ValueAndTimestamp<?>) value).value();
    }

    @SuppressWarnings("unchecked") // Key and value types are the caller's claim, and the kind is T's.
    private T view(Supplier<List<?>> stores, Function<Object, @Nullable Object> narrow, IsolationLevel isolation) {
        if (kind == ReadOnlyKeyValueStore.class) {
            return (T) new KeyValueView<>(new PartitionReader<>(
                    () -> (List<ReadOnlyKeyValueStore<Object, Object>>) stores.get(),
                    ReadOnlyKeyValueStore::readOnly,
                    narrow,
                    isolation));
        }
        if (kind == ReadOnlyWindowStore.class) {
            return (T) new WindowView<>(new PartitionReader<>(
                    () -> (List<ReadOnlyWindowStore<Object, Object>>) stores.get(),
                    ReadOnlyWindowStore::readOnly,
                    narrow,
                    isolation));
        }
        return (T) new SessionView<>(new PartitionReader<>(
                () -> (List<ReadOnlySessionStore<Object, Object>>) stores.get(),
                ReadOnlySessionStore::readOnly,
                narrow,
                isolation));
    }
}
