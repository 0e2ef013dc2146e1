package org.apache.kafka.streams.processor.api;

/** A {@link FixedKeyProcessorSupplier} that has been through a {@link ProcessorWrapper}. */
@FunctionalInterface
public interface WrappedFixedKeyProcessorSupplier<KIn, VIn, VOut> extends FixedKeyProcessorSupplier<KIn, VIn, VOut> {}
