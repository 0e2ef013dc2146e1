package io.millrace.support;

import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Closes several things, so that one failure leaves none of the others open. */
public final class Closing {
    private Closing() {}

    /** Runs every step, then throws the earlier failure if there was one, or else the first of its own. */
    public static void all(@Nullable RuntimeException earlier, List<Runnable> steps) {
        each(earlier, steps, Runnable::run);
    }

    /** Acts on every item, then throws the first failure with the later ones suppressed. */
    public static <T> void each(Iterable<T> items, Consumer<T> action) {
        each(null, items, action);
    }

    private static <T> void each(@Nullable RuntimeException earlier, Iterable<T> items, Consumer<T> action) {
        RuntimeException first = earlier;
        for (T item : items) {
            try {
                action.accept(item);
            } catch (RuntimeException e) {
                if (first == null) {
                    first = e;
                } else if (!first.equals(e)) {
                    first.addSuppressed(e);
                }
            }
        }
        if (first != null) {
            throw first;
        }
    }
}
