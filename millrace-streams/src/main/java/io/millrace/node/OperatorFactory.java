package io.millrace.node;

import io.millrace.time.Timing;

/** Makes a node's operator for each task that runs it. */
@FunctionalInterface
public interface OperatorFactory<KIn, VIn, KOut, VOut> {
    /**
     * Called once the task's stores are restored, parents before children.
     *
     * @param out hands a record to every child in turn
     */
    Operator<KIn, VIn> create(OperatorContext<KOut, VOut> context, Receiver<KOut, VOut> out);

    /** Whether the operator forwards at most once for each record, as its last act, and keeps nothing of it. */
    default boolean isOneToOne() {
        return false;
    }

    default Timing timing() {
        return Timing.NONE;
    }

    /** The same operator, with what it does with event time. */
    default OperatorFactory<KIn, VIn, KOut, VOut> timed(Timing timing) {
        return new Declared<>(this, isOneToOne(), timing);
    }

    /** Declares a factory to be {@linkplain #isOneToOne one to one}, which spares its records' headers a copy. */
    static <KIn, VIn, KOut, VOut> OperatorFactory<KIn, VIn, KOut, VOut> oneToOne(
            OperatorFactory<KIn, VIn, KOut, VOut> factory) {
        return new Declared<>(factory, true, factory.timing());
    }

    /** A factory with the plan's knowledge of it. */
    record Declared<KIn, VIn, KOut, VOut>(
            OperatorFactory<KIn, VIn, KOut, VOut> factory, boolean isOneToOne, Timing timing)
            implements OperatorFactory<KIn, VIn, KOut, VOut> {
        @Override
        public Operator<KIn, VIn> create(OperatorContext<KOut, VOut> context, Receiver<KOut, VOut> out) {
            return factory.create(context, out);
        }
    }
}
