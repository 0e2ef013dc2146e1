package io.millrace.time;

import io.millrace.support.Durations;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** Keeps a task's stores from expiring what a slow partition still needs, whether to write it or to join it. */
final class StoreTimes {
    private final StoreClocks clocks;

    /** Their clocks are copies of those in the stores. */
    final List<TimedOperator> limited = new ArrayList<>();

    StoreTimes(StoreClocks clocks) {
        this.clocks = clocks;
    }

    void limit(TimedOperator store) {
        limited.add(store);
        clocks.limit(store.node.clock(), EventClock.UNKNOWN);
    }

    /** Follows the operators. Returns whether any store's clock has moved. */
    boolean advance(ToLongFunction<TimedOperator> limitMs, Function<TimeNode, TimedOperator> operators) {
        boolean moved = false;
        for (TimedOperator store : limited) {
            // While its writer's input is quiet, a reader's watermark may run on. The writer's windows are still open.
            long operatorMs = store.node.operators.stream()
                    .map(operators)
                    .filter(operator -> !operator.node.isProcessor() || operator.scope != TimedOperator.Scope.NONE)
                    .mapToLong(operator -> operator.clock.nowMs())
                    .max()
                    .orElse(Long.MAX_VALUE);
            EventClock before = clocks.of(store.node.clock());
            store.clock.takeBack(before.nowMs());
            store.clock.recall(before.highestMs());
            long untilMs = Math.min(limitMs.applyAsLong(store), operatorMs);
            // A processor may file its rows under times that are ahead of its input's.
            long aheadMs = untilMs < 0 || store.node.operators.stream().noneMatch(TimeNode::isProcessor)
                    ? 0
                    : Math.max(0, before.highestMs() - store.inputTimeMs());
            untilMs = Math.min(before.highestMs(), untilMs < 0 ? untilMs : Durations.sum(untilMs, aheadMs));
            if (untilMs > before.nowMs()) {
                clocks.limit(store.node.clock(), untilMs);
                moved = true;
            }
            store.clock.advanceTo(Math.max(before.nowMs(), untilMs));
        }
        return moved;
    }
}
