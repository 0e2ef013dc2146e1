package io.millrace.operator;

import io.millrace.node.OperatorContext;
import io.millrace.state.InputCursor;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Numbers the records that come of a call's result. One source record can have many results, with commits and moves
 * between them, so its offset does not tell them apart. A repeat of the result gives the same numbers.
 */
public final class Lineage {
    public static final int UNKNOWN = -1;

    /** Spreads neighbouring numbers evenly over the high bits. */
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    private @Nullable InputCursor origin;
    private long next;

    private Lineage() {}

    /** The one of this task. */
    public static Lineage of(OperatorContext<?, ?> context) {
        return context.shared("lineage", Lineage.class, Lineage::new);
    }

    /** Precedes the result for a record that had this number at the node. */
    public void enter(String node, InputCursor source, int number) {
        origin = number == UNKNOWN ? null : source;
        next = (node.hashCode() * GOLDEN_RATIO + number) * GOLDEN_RATIO;
    }

    public void leave() {
        origin = null;
    }

    /** A number for the current record, which is not negative, or {@link #UNKNOWN} if it does not come of a result. */
    public int next(InputCursor input) {
        return origin != null && origin.offset() == input.offset() && Objects.equals(origin.topic(), input.topic())
                ? (int) ((++next * GOLDEN_RATIO) >>> (Integer.SIZE + 1))
                : UNKNOWN;
    }
}
