package org.apache.kafka.streams.processor.api;

/** A {@link FixedKeyProcessor} that remembers its context. */
public abstract class ContextualFixedKeyProcessor<KIn, VIn, VOut> implements FixedKeyProcessor<KIn, VIn, VOut> {
    private FixedKeyProcessorContext<KIn, VOut> context;

    protected ContextualFixedKeyProcessor() {}

    @Override
    public void init(FixedKeyProcessorContext<KIn, VOut> context) {
        this.context = context;
    }

    /** The context, or null before {@link #init}. */
    protected final FixedKeyProcessorContext<KIn, VOut> context() {
        return context;
    }
}
