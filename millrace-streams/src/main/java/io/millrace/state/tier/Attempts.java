package io.millrace.state.tier;

import java.util.function.Consumer;

/** Clean-up that must reach every item even if some of them fail. */
final class Attempts {
    private Attempts() {}

    /** Throws the first failure at the end, with the later ones suppressed. */
    @SuppressWarnings("ReferenceEquality")
    static <T> void all(Iterable<T> items, Consumer<T> action) {
        RuntimeException first = null;
        for (T item : items) {
            try {
                action.accept(item);
            } catch (RuntimeException e) {
                if (first == null) {
                    first = e;
                } else if (first != e) {
                    first.addSuppressed(e);
                }
            }
        }
        if (first != null) {
            throw first;
        }
    }
}
