package io.millrace.time;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a node does with event time. It is part of the plan, so every instance knows it of every node.
 *
 * @param clock the name of its clock
 * @param closes records before this are late
 * @param holds it has let out all results before this; null if it holds none back
 * @param stores those that must not expire what its clock still needs
 * @param table for a join of a stream with a table, the table's node
 */
public record Timing(
        Kind kind,
        String clock,
        Boundary closes,
        @Nullable Boundary holds,
        Set<String> stores,
        @Nullable String table) {
    public static final Timing NONE = new Timing(Kind.NONE, "", Boundary.NEVER, null, Set.of(), null);

    /** A user's processor. Its clock is the stream time that it sees. */
    public static final Timing PROCESSOR = new Timing(Kind.PROCESSOR, "", Boundary.behind(0), null, Set.of(), null);

    public enum Kind {
        NONE,
        PROCESSOR,
        OPERATOR,
        /** Holds the windows of the aggregations above it, which must close when it does. */
        FINAL_OF_AGGREGATES,
        /** Reads the rows of the table just above it, and so needs nothing from that one's cache. */
        EXPIRY
    }

    /** For a node that forwards each result at once, so that waiting costs it nothing but state. */
    public static Timing running(String clock, Boundary closes, Set<String> stores) {
        return new Timing(Kind.OPERATOR, clock, closes, null, stores, null);
    }

    public static Timing holding(String clock, Boundary closes, Boundary holds, Set<String> stores) {
        return new Timing(Kind.OPERATOR, clock, closes, holds, stores, null);
    }

    /** For a node whose {@link Holder} alone knows what it has let out, since that takes more than a move of its clock. */
    public static Timing delaying(String clock, Boundary closes) {
        return holding(clock, closes, Boundary.NEVER, Set.of());
    }

    /** For a node whose results are due when its clock reaches their timestamps. */
    public static Timing onTime(Kind kind, String clock) {
        return new Timing(kind, clock, Boundary.behind(0), Boundary.behind(0), Set.of(), null);
    }

    public static Timing finalOfAggregates(String clock, Boundary closes, Boundary holds) {
        return new Timing(Kind.FINAL_OF_AGGREGATES, clock, closes, holds, Set.of(), null);
    }

    public Timing lookingUp(String tableNode) {
        return new Timing(kind, clock, closes, holds, stores, tableNode);
    }
}
