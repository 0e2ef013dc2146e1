package io.millrace.time;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Which results the operators downstream are waiting for. An operator whose own input is quiet would hold those for
 * ever. So its clock goes on without a record, but only for results that Kafka Streams would by then find late.
 */
final class Demand {
    /**
     * The results before a time are waited for.
     *
     * @param watermarkMs that of the operator which waits; no clock passes it for that one's sake
     */
    record Need(long beforeMs, long watermarkMs) {
        static final Need NONE = new Need(0, EventClock.UNKNOWN);

        /** That of an operator with this watermark, whose own records have come this far. */
        static Need of(TimeNode node, long watermarkMs, long reachedMs) {
            return new Need(node.timing.closes().at(Math.min(watermarkMs, reachedMs)), watermarkMs);
        }

        Need and(Need other) {
            return other.beforeMs == 0
                    ? this
                    : new Need(Math.max(beforeMs, other.beforeMs), Math.max(watermarkMs, other.watermarkMs));
        }
    }

    private final Function<TimeNode, Need> own;
    private final @Nullable Function<TimeNode, Need> beyondSink;
    private final Predicate<TimeNode> retimes;
    private final Map<TimeNode, Need> known = new HashMap<>();

    /**
     * @param own what an operator waits for itself
     * @param beyondSink what the readers of a sink's topic wait for; null to follow the hops
     */
    Demand(Function<TimeNode, Need> own, @Nullable Function<TimeNode, Need> beyondSink, Predicate<TimeNode> retimes) {
        this.own = own;
        this.beyondSink = beyondSink;
        this.retimes = retimes;
    }

    /** Which of a node's results are waited for. */
    Need below(TimeNode node) {
        Need need = known.get(node);
        if (need == null) {
            need = beyondSink == null ? Need.NONE : beyondSink.apply(node);
            for (TimeNode child : beyondSink == null && node.role == TimeNode.Role.SINK ? node.readers : node.below) {
                need = need.and(above(child));
            }
            known.put(node, need);
        }
        return need;
    }

    /** The same for the records that it takes in. */
    private Need above(TimeNode node) {
        Need need = retimes.test(node) ? Need.NONE : below(node);
        Boundary holds = node.timing.holds();
        if (holds != null) {
            need = need.and(Need.of(node, need.watermarkMs, holds.reaches(need.beforeMs)));
        }
        return node.closes() ? need.and(own.apply(node)) : need;
    }
}
