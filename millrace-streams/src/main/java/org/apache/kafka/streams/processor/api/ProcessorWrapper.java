package org.apache.kafka.streams.processor.api;

import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.Configurable;
import org.apache.kafka.streams.state.StoreBuilder;

/** Decorates every processor of a topology, those of the DSL included. Set by {@code processor.wrapper.class}. */
public interface ProcessorWrapper extends Configurable {
    @Override
    default void configure(Map<String, ?> configs) {}

    <KIn, VIn, KOut, VOut> WrappedProcessorSupplier<KIn, VIn, KOut, VOut> wrapProcessorSupplier(
            String processorName, ProcessorSupplier<KIn, VIn, KOut, VOut> processorSupplier);

    <KIn, VIn, VOut> WrappedFixedKeyProcessorSupplier<KIn, VIn, VOut> wrapFixedKeyProcessorSupplier(
            String processorName, FixedKeyProcessorSupplier<KIn, VIn, VOut> processorSupplier);

    /** Marks a supplier as wrapped, leaving its processors and stores as they are. */
    static <KIn, VIn, KOut, VOut> WrappedProcessorSupplier<KIn, VIn, KOut, VOut> asWrapped(
            ProcessorSupplier<KIn, VIn, KOut, VOut> processorSupplier) {
        return new WrappedProcessorSupplier<>() {
            @Override
            public Processor<KIn, VIn, KOut, VOut> get() {
                return processorSupplier.get();
            }

            @Override
            public Set<StoreBuilder<?>> stores() {
                return processorSupplier.stores();
            }
        };
    }

    /** Marks a fixed-key supplier as wrapped, leaving its processors and stores as they are. */
    static <KIn, VIn, VOut> WrappedFixedKeyProcessorSupplier<KIn, VIn, VOut> asWrappedFixedKey(
            FixedKeyProcessorSupplier<KIn, VIn, VOut> processorSupplier) {
        return new WrappedFixedKeyProcessorSupplier<>() {
            @Override
            public FixedKeyProcessor<KIn, VIn, VOut> get() {
                return processorSupplier.get();
            }

            @Override
            public Set<StoreBuilder<?>> stores() {
                return processorSupplier.stores();
            }
        };
    }
}
