package io.millrace.simulation.flow;

import io.millrace.simulation.cluster.Timeline;
import io.millrace.simulation.flow.Windowing.Emit;
import io.millrace.simulation.flow.Windowing.Shape;
import java.util.List;

/** Draws a flow. An operator's grace is mostly the least that the disorder of its input allows. */
public final class Generator {
    private final Timeline dice;
    private final int partitions;
    private final long disorderMs;
    private int topics;

    private Generator(Timeline dice, int partitions) {
        this.dice = dice;
        this.partitions = partitions;
        this.disorderMs = dice.oneOf(List.of(0, 0, 50, 400));
    }

    public static Flow draw(Timeline dice, int partitions) {
        return new Generator(dice, partitions).whole();
    }

    /** Whether the flow emits a running result for each key, of which only the last counts. */
    public static boolean emitsUpdates(Flow flow) {
        return flow instanceof Windowing windowing && windowing.emit() == Emit.UPDATES;
    }

    private Flow whole() {
        return switch (dice.between(0, 9)) {
            case 0, 1 -> join(stream(1), regroup(stream(0)));
            case 2 -> rollUp();
            default -> windows(stream(2), dice.oneOf(List.of(Emit.values())));
        };
    }

    /** Its keys are fit to be grouped or joined by. */
    private Flow stream(int depth) {
        if (depth == 0) {
            return dice.oneIn(2) ? source(false) : regroup(source(false));
        }
        return switch (dice.between(0, 7)) {
            case 0 -> new Merge(stream(depth - 1), stream(0));
            case 1 -> perhapsRegrouped(join(stream(0), stream(depth - 1)));
            case 2 -> regroup(windows(stream(depth - 1), finalResults()));
            case 3 -> perhapsRegrouped(new Lookup(dice.oneIn(2) ? source(true) : stream(0), topic(), partitions));
            case 4 -> regroup(source(false));
            default -> regroup(stream(depth - 1));
        };
    }

    private Flow source(boolean uniqueKeys) {
        return new Source(topic(), uniqueKeys, disorderMs);
    }

    private String topic() {
        return "in" + topics++;
    }

    private Flow perhapsRegrouped(Flow input) {
        return dice.oneIn(2) ? input : regroup(input);
    }

    private Flow regroup(Flow input) {
        return new Regroup(
                input, partitions, dice.between(1, Input.KEYS), dice.oneOf(List.of(1, 1, 1, 3)), dice.oneIn(2));
    }

    private Flow join(Flow one, Flow other) {
        long behindMs = Flow.disorderOf(List.of(one, other));
        Join.Type type = dice.oneOf(List.of(Join.Type.values()));
        long withinMs = dice.oneOf(List.of(100, 500));
        return dice.oneIn(2)
                ? new Join(one, other, type, withinMs, grace(behindMs))
                : new Join(other, one, type, withinMs, grace(behindMs));
    }

    private Flow windows(Flow input, Emit emit) {
        Shape shape = dice.oneOf(List.of(Shape.values()));
        return new Windowing(input, shape, dice.oneOf(List.of(200, 1_000)), grace(input.disorderMs()), emit);
    }

    /** Small windows nest in large ones and close in order, so the large ones need no grace. */
    private Flow rollUp() {
        Flow input = stream(1);
        Flow small = new Windowing(input, Shape.TUMBLING, 200, grace(input.disorderMs()), finalResults());
        return new Windowing(regroup(small), Shape.TUMBLING, 1_000, 0, dice.oneOf(List.of(Emit.values())));
    }

    private Emit finalResults() {
        return dice.oneIn(2) ? Emit.ON_CLOSE : Emit.SUPPRESSED;
    }

    private long grace(long leastMs) {
        return leastMs + (dice.oneIn(4) ? 300 : 0);
    }
}
