package io.millrace.node;

import io.millrace.support.LentHeaders;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.streams.processor.api.FixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorContext;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorSupplier;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.processor.api.InternalFixedKeyRecordFactory;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;
import org.apache.kafka.streams.processor.api.ProcessorWrapper;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.StoreBuilder;
import org.jspecify.annotations.Nullable;

/** Shows a built-in operator to a {@link ProcessorWrapper} as the processor that it expects. */
public final class WrappedOperators {
    // A wrapper may hand the inner processor a context of its own, so ours reaches it past the wrapper.
    private static final ThreadLocal<OperatorContext<?, ?>> STARTING = new ThreadLocal<>();

    private WrappedOperators() {}

    public static <KIn, VIn, KOut, VOut> ProcessorSupplier<KIn, VIn, KOut, VOut> asSupplier(
            OperatorFactory<KIn, VIn, KOut, VOut> factory, Set<StoreBuilder<?>> stores) {
        return new ProcessorSupplier<>() {
            @Override
            public Processor<KIn, VIn, KOut, VOut> get() {
                return new OperatorProcessor<>(factory);
            }

            @Override
            public @Nullable Set<StoreBuilder<?>> stores() {
                return stores.isEmpty() ? null : stores;
            }
        };
    }

    public static <K, VIn, VOut> FixedKeyProcessorSupplier<K, VIn, VOut> asFixedKeySupplier(
            OperatorFactory<K, VIn, K, VOut> factory) {
        return () -> new FixedKeyOperatorProcessor<>(factory);
    }

    /** Runs a factory that was made by wrapping one of the suppliers above. */
    public static <KIn, VIn, KOut, VOut> OperatorFactory<KIn, VIn, KOut, VOut> revealingContext(
            OperatorFactory<KIn, VIn, KOut, VOut> wrapped) {
        return (context, out) -> {
            STARTING.set(context);
            try {
                return wrapped.create(context, out);
            } finally {
                STARTING.remove();
            }
        };
    }

    private abstract static class Disguise<KIn, VIn, KOut, VOut> {
        private final OperatorFactory<KIn, VIn, KOut, VOut> factory;
        private @Nullable Operator<KIn, VIn> operator;

        Disguise(OperatorFactory<KIn, VIn, KOut, VOut> factory) {
            this.factory = factory;
        }

        @SuppressWarnings("unchecked") // The context is that of this very node.
        void start(Consumer<Record<KOut, VOut>> forward) {
            operator = factory.create(
                    (OperatorContext<KOut, VOut>) Objects.requireNonNull(
                            STARTING.get(), "A ProcessorWrapper must initialize its processor from its own init()."),
                    (key, value, timestampMs, headers) ->
                            forward.accept(new Record<>(key, value, timestampMs, new LentHeaders(headers))));
        }

        Operator<KIn, VIn> operator() {
            return Objects.requireNonNull(operator, "A ProcessorWrapper must pass init() on to its processor.");
        }

        void stop() {
            if (operator != null) {
                operator.close();
            }
        }
    }

    private static final class OperatorProcessor<KIn, VIn, KOut, VOut> extends Disguise<KIn, VIn, KOut, VOut>
            implements Processor<KIn, VIn, KOut, VOut> {
        OperatorProcessor(OperatorFactory<KIn, VIn, KOut, VOut> factory) {
            super(factory);
        }

        @Override
        public void init(ProcessorContext<KOut, VOut> context) {
            start(context::forward);
        }

        @Override
        public void process(Record<KIn, VIn> record) {
            operator().accept(record.key(), record.value(), record.timestamp(), record.headers());
        }

        @Override
        public void close() {
            stop();
        }
    }

    private static final class FixedKeyOperatorProcessor<K, VIn, VOut> extends Disguise<K, VIn, K, VOut>
            implements FixedKeyProcessor<K, VIn, VOut> {
        FixedKeyOperatorProcessor(OperatorFactory<K, VIn, K, VOut> factory) {
            super(factory);
        }

        @Override
        public void init(FixedKeyProcessorContext<K, VOut> context) {
            start(record -> context.forward(InternalFixedKeyRecordFactory.create(record)));
        }

        @Override
        public void process(FixedKeyRecord<K, VIn> record) {
            operator().accept(record.key(), record.value(), record.timestamp(), record.headers());
        }

        @Override
        public void close() {
            stop();
        }
    }
}
