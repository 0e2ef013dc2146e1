package io.millrace.task;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Closes several things, so that one failure leaves none of the others open. */
public final class Closing {
    private Closing() {}

    /** Runs every step, then throws the earlier failure if there was one, or else the first of its own. */
    public static void all(@Nullable RuntimeException earlier, List<Runnable> steps) {
        RuntimeException first = earlier;
        for (Runnable step : steps) {
            try {
                step.run();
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
