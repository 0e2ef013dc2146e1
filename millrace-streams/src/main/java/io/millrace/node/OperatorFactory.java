package io.millrace.node;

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

    /** Declares a factory to be {@linkplain #isOneToOne one to one}, which spares its records' headers a copy. */
    static <KIn, VIn, KOut, VOut> OperatorFactory<KIn, VIn, KOut, VOut> oneToOne(
            OperatorFactory<KIn, VIn, KOut, VOut> factory) {
        return new OperatorFactory<>() {
            @Override
            public Operator<KIn, VIn> create(OperatorContext<KOut, VOut> context, Receiver<KOut, VOut> out) {
                return factory.create(context, out);
            }

            @Override
            public boolean isOneToOne() {
                return true;
            }
        };
    }
}
