package io.millrace.compat;

import static java.util.Objects.requireNonNull;

import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.streams.processor.ConnectedStoreProvider;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.StoreBuilder;
import org.jspecify.annotations.Nullable;

/** Runs code that takes keys and values, and finds the rest of a record in its context, as a processor. */
@SuppressWarnings("deprecation")
final class OldProcessor<K, V, KOut, VOut> implements Processor<K, V, KOut, VOut> {
    /** Calls the user's code for one record. It may forward, even where that code may not. */
    @FunctionalInterface
    interface Step<K, V> {
        void accept(K key, V value, OldContext context);
    }

    private final Consumer<OldContext> start;
    private final Step<K, V> step;
    private final Runnable stop;
    private final boolean mayForward;
    private @Nullable OldContext context;

    OldProcessor(Consumer<OldContext> start, Step<K, V> step, Runnable stop, boolean mayForward) {
        this.start = start;
        this.step = step;
        this.stop = stop;
        this.mayForward = mayForward;
    }

    @SuppressWarnings("unchecked") // The caller's signature has matched the types, as far as the old API did.
    static <K, V, KOut, VOut> ProcessorSupplier<K, V, KOut, VOut> suppliedBy(
            Supplier<? extends AnyProcessor<?, ?>> supplier) {
        return supplier(supplier, supplier, any -> {
            if (!(any instanceof org.apache.kafka.streams.processor.Processor<?, ?>)) {
                throw new IllegalArgumentException(
                        "The type arguments of " + any.getClass().getName() + " do not fit this call.");
            }
            var old = (org.apache.kafka.streams.processor.Processor<K, V>) any;
            return new OldProcessor<>(old::init, (key, value, context) -> old.process(key, value), old::close, true);
        });
    }

    /** Wraps each of the user's objects. The stores are those of {@code owner}, if it provides any. */
    static <T, K, V, KOut, VOut> ProcessorSupplier<K, V, KOut, VOut> supplier(
            Object owner, Supplier<? extends T> instances, Function<T, OldProcessor<K, V, KOut, VOut>> wrap) {
        requireNonNull(owner, "supplier must not be null");
        return new ProcessorSupplier<>() {
            @Override
            public Processor<K, V, KOut, VOut> get() {
                return wrap.apply(instances.get());
            }

            @Override
            public @Nullable Set<StoreBuilder<?>> stores() {
                return owner instanceof ConnectedStoreProvider provider ? provider.stores() : null;
            }
        };
    }

    // The engine's own check sees only the wrappers, which are always new. 3.9 lets transform() and the processors of
    // a Topology or a global store share one object, so those are not checked.
    static void requireFreshInstances(Supplier<?> instances) {
        requireNonNull(instances, "supplier must not be null");
        Object first = instances.get();
        if (first == instances.get()) {
            throw new IllegalArgumentException(
                    "A supplier must return a new object for every call, as tasks cannot share one.");
        }
    }

    @Override
    public void init(ProcessorContext<KOut, VOut> present) {
        context = new OldContext(present, mayForward);
        start.accept(context);
    }

    @Override
    public void process(Record<K, V> record) {
        OldContext old = requireNonNull(context);
        Record<?, ?> outer = old.enter(record);
        try {
            step.accept(record.key(), record.value(), old);
        } finally {
            old.enter(outer);
        }
    }

    @Override
    public void close() {
        stop.run();
    }
}
