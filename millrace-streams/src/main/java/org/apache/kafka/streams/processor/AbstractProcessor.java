package org.apache.kafka.streams.processor;

/**
 * A {@link Processor} that keeps its context and has nothing to close.
 *
 * @deprecated Use {@link org.apache.kafka.streams.processor.api.ContextualProcessor}.
 */
@Deprecated
public abstract class AbstractProcessor<K, V> implements Processor<K, V> {
    protected ProcessorContext context;

    protected AbstractProcessor() {}

    @Override
    public void init(ProcessorContext context) {
        this.context = context;
    }

    @Override
    public void close() {}

    /** The context, or null before {@link #init}. */
    protected final ProcessorContext context() {
        return context;
    }
}
