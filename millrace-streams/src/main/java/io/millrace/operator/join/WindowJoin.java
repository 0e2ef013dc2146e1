package io.millrace.operator.join;

import io.millrace.node.OperatorFactory;
import io.millrace.support.Durations;
import io.millrace.time.Boundary;
import io.millrace.time.Timing;
import java.util.Set;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.ValueJoinerWithKey;
import org.jspecify.annotations.Nullable;

/**
 * A join of two streams. Each input passes a node that {@linkplain JoinMemory remembers} it and then one that looks for
 * its partners among what the other input left.
 *
 * @param unmatchedStore where records wait for a partner; without one, a record that finds none gives its result at once
 */
public record WindowJoin<K, L, R, V>(
        JoinKind kind,
        JoinWindows windows,
        ValueJoinerWithKey<? super K, ? super L, ? super R, ? extends V> joiner,
        String leftStore,
        String rightStore,
        @Nullable String unmatchedStore,
        @Nullable Serde<K> keySerde,
        @Nullable Serde<L> leftSerde,
        @Nullable Serde<R> rightSerde) {

    public OperatorFactory<K, L, K, L> leftMemory() {
        return (context, out) -> new JoinMemory<>(leftStore, span(Side.LEFT), context, out);
    }

    public OperatorFactory<K, R, K, R> rightMemory() {
        return (context, out) -> new JoinMemory<>(rightStore, span(Side.RIGHT), context, out);
    }

    public OperatorFactory<K, L, K, V> left() {
        return (context, out) -> new WindowJoinSide<K, L, R, V>(this, Side.LEFT, joiner::apply, context, out);
    }

    public OperatorFactory<K, R, K, V> right() {
        return (context, out) -> new WindowJoinSide<K, R, L, V>(
                this, Side.RIGHT, (key, right, left) -> joiner.apply(key, left, right), context, out);
    }

    /** Both sides in one node over the left store, for two inputs that are the same stream. */
    @SuppressWarnings("unchecked") // One stream has one type of value.
    public OperatorFactory<K, L, K, V> self(String node) {
        OperatorFactory<K, L, K, V> factory =
                (context, out) -> new SelfJoin<>((WindowJoin<K, L, L, V>) this, context, out);
        return factory.timed(Timing.running(node, Boundary.behind(windows.gracePeriodMs()), Set.of(leftStore)));
    }

    /** That of the node below both sides. */
    public Timing timing() {
        Boundary closes = Boundary.behind(windows.gracePeriodMs());
        Set<String> stores = Set.of(leftStore, rightStore);
        if (unmatchedStore == null) {
            return Timing.running(clock(), closes, stores);
        }
        long waitMs =
                Math.max(0, kind.keeps(Side.RIGHT) ? Math.max(windows.afterMs, windows.beforeMs) : windows.afterMs);
        return Timing.holding(clock(), closes, Boundary.behind(Durations.sum(waitMs, windows.gracePeriodMs())), stores);
    }

    String clock() {
        return unmatchedStore == null ? leftStore + "/join" : unmatchedStore;
    }

    JoinSpan span(Side side) {
        return new JoinSpan(windows.beforeMs, windows.afterMs).seenFrom(side);
    }
}
