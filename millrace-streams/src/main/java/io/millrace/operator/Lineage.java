package io.millrace.operator;

import io.millrace.node.OperatorContext;
import io.millrace.state.InputCursor;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Numbers the records that come of a call's result. One source record can have many results, with commits and moves
 * between them, so its offset does not tell them apart. A repeat of the result gives the same numbers.
 *
 * <p>A negative number may also be another record's, because something on the way had no certain place in the input.
 */
public final class Lineage {
    public static final long UNKNOWN = -1;

    /** Spreads neighbouring numbers evenly over the high bits. */
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    private @Nullable InputCursor origin;
    private long next;
    private long sign;

    private Lineage() {}

    /** The one of this task. */
    public static Lineage of(OperatorContext<?, ?> context) {
        return context.shared("lineage", Lineage.class, Lineage::new);
    }

    /** Precedes the result for a record that had this number at the node. */
    public void enter(String node, InputCursor source, long number) {
        origin = source;
        next = (node.hashCode() * GOLDEN_RATIO + number) * GOLDEN_RATIO;
        sign = number & Long.MIN_VALUE;
    }

    public void leave() {
        origin = null;
    }

    /** A number for the current record, or {@link #UNKNOWN} if it does not come of a result. */
    public long next(InputCursor input) {
        if (origin == null || origin.offset() != input.offset() || !Objects.equals(origin.topic(), input.topic())) {
            return UNKNOWN;
        }
        next++;
        return ((next * GOLDEN_RATIO) >>> 1) | sign;
    }
}
