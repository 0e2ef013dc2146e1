package org.apache.kafka.streams.processor.api;

/** A {@link Processor} that remembers its context. */
public abstract class ContextualProcessor<KIn, VIn, KOut, VOut> implements Processor<KIn, VIn, KOut, VOut> {
    private ProcessorContext<KOut, VOut> context;

    protected ContextualProcessor() {}

    @Override
    public void init(ProcessorContext<KOut, VOut> context) {
        this.context = context;
    }

    /** The context, or null before {@link #init}. */
    protected final ProcessorContext<KOut, VOut> context() {
        return context;
    }
}
