package org.apache.kafka.streams.processor.api;

/** A {@link ProcessorSupplier} that has been through a {@link ProcessorWrapper}. */
@FunctionalInterface
public interface WrappedProcessorSupplier<KIn, VIn, KOut, VOut> extends ProcessorSupplier<KIn, VIn, KOut, VOut> {}
