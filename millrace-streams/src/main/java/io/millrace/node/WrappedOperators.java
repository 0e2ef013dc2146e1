package io.millrace.node;

import io.millrace.support.LentHeaders;
import java.util.Objects;
import java.util.Set;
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

    /** Runs a supplier that was made by wrapping one from {@link #asSupplier}. */
    public static <KIn, VIn, KOut, VOut> OperatorFactory<KIn, VIn, KOut, VOut> asFactory(
            ProcessorSupplier<KIn, VIn, KOut, VOut> wrapped) {
        return (context, out) -> {
            STARTING.set(context);
            try {
                return UserProcessors.of(wrapped).create(context, out);
            } finally {
                STARTING.remove();
            }
        };
    }

    private static final class OperatorProcessor<KIn, VIn, KOut, VOut> implements Processor<KIn, VIn, KOut, VOut> {
        private final OperatorFactory<KIn, VIn, KOut, VOut> factory;
        private @Nullable Operator<KIn, VIn> operator;

        OperatorProcessor(OperatorFactory<KIn, VIn, KOut, VOut> factory) {
            this.factory = factory;
        }

        @Override
        @SuppressWarnings("unchecked") // The context is that of this very node.
        public void init(ProcessorContext<KOut, VOut> context) {
            operator = factory.create(
                    (OperatorContext<KOut, VOut>) Objects.requireNonNull(
                            STARTING.get(), "A ProcessorWrapper must initialize its processor from its own init()."),
                    (key, value, timestampMs, headers) ->
                            context.forward(new Record<>(key, value, timestampMs, new LentHeaders(headers))));
        }

        @Override
        public void process(Record<KIn, VIn> record) {
            Objects.requireNonNull(operator, "A ProcessorWrapper must pass init() on to its processor.")
                    .accept(record.key(), record.value(), record.timestamp(), record.headers());
        }

        @Override
        public void close() {
            if (operator != null) {
                operator.close();
            }
        }
    }
}
