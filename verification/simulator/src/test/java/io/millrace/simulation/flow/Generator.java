package io.millrace.simulation.flow;

import io.millrace.simulation.cluster.Timeline;
import io.millrace.simulation.flow.Windowing.Emit;
import io.millrace.simulation.flow.Windows.Shape;
import java.util.List;

/** Draws a flow. An operator's grace is mostly the least that the disorder of the input allows. */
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
        return flow instanceof Windowing && !flow.waits();
    }

    /** Whether it emits one result for each key. */
    public static boolean emitsFinalWindows(Flow flow) {
        return flow instanceof Windowing && flow.waits();
    }

    /** Such a topic is an output, which only exactly-once keeps free of repeats. */
    public static boolean hasOwnTopic(Flow flow) {
        return flow.parts().anyMatch(OwnTopic.class::isInstance);
    }

    private Flow whole() {
        return switch (dice.between(0, 9)) {
            case 0, 1 -> join(stream(1), regroup(stream(0)));
            case 2 -> windows(regroup(windows(stream(1), finalResults())), anyResults());
            case 3 -> cogroup(stream(1), dice.oneIn(2) ? Emit.UPDATES : Emit.SUPPRESSED);
            default -> windows(stream(2), anyResults());
        };
    }

    /** Its keys are fit to be grouped or joined by. */
    private Flow stream(int depth) {
        Flow stream = depth == 0 ? perhapsRegrouped(perhapsProcessed(source(false))) : operator(depth);
        return depth == 0 ? stream : perhapsProcessed(stream);
    }

    private Flow operator(int depth) {
        return switch (dice.between(0, 11)) {
            case 0 -> new Merge(stream(depth - 1), stream(0));
            case 1, 2 -> perhapsRegrouped(join(stream(0), stream(depth - 1)));
            case 3 -> regroup(windows(stream(depth - 1), finalResults()));
            case 4 -> perhapsRegrouped(new Lookup(dice.oneIn(2) ? source(true) : stream(0), topic(), partitions));
            case 5 -> regroup(source(false));
            case 6 -> perhapsRegrouped(new TableJoin(stream(depth - 1), topic(), dice.oneIn(2), !dice.oneIn(3)));
            case 7 -> dice.oneIn(3) ? regroup(cogroup(stream(depth - 1), Emit.SUPPRESSED)) : stream(0);
            default -> regroup(stream(depth - 1));
        };
    }

    private Flow source(boolean uniqueKeys) {
        return new Source(topic(), uniqueKeys, disorderMs);
    }

    private String topic() {
        return "in" + topics++;
    }

    private Flow perhapsProcessed(Flow input) {
        return dice.oneIn(8) ? new Shift(input, dice.oneOf(List.of(0, 0, -2_000, -150, 150, 2_000))) : input;
    }

    private Flow perhapsRegrouped(Flow input) {
        return dice.oneIn(2) ? input : regroup(input);
    }

    private Flow regroup(Flow input) {
        return dice.oneIn(2) ? hop(input) : rekey(input, false);
    }

    private Flow hop(Flow input) {
        return dice.oneIn(4) ? new OwnTopic(rekey(input, false), "own" + topics++) : rekey(input, true);
    }

    private Flow rekey(Flow input, boolean atOnce) {
        return new Regroup(input, partitions, dice.between(1, Input.KEYS), dice.oneOf(List.of(1, 1, 1, 3)), atOnce);
    }

    private Flow join(Flow one, Flow other) {
        long behindMs = Flow.disorderOf(List.of(one, other));
        Join.Type type = dice.oneOf(List.of(Join.Type.values()));
        long withinMs = dice.oneOf(List.of(100, 500));
        return dice.oneIn(2)
                ? new Join(one, other, type, withinMs, grace(behindMs))
                : new Join(other, one, type, withinMs, grace(behindMs));
    }

    /** Stream time follows the watermark behind a hop, and elsewhere is that of Kafka Streams. */
    private Flow windows(Flow input, Emit emit) {
        return windows(List.of(emit == Emit.PUNCTUATED ? hop(input) : input), emit);
    }

    private Flow cogroup(Flow input, Emit emit) {
        return windows(List.of(input, stream(0)), emit);
    }

    private Flow windows(List<Flow> inputs, Emit emit) {
        Shape shape = emit == Emit.PUNCTUATED ? Shape.TUMBLING : dice.oneOf(List.of(Shape.values()));
        return new Windowing(
                inputs, new Windows(shape, dice.oneOf(List.of(200, 1_000)), grace(Flow.disorderOf(inputs))), emit);
    }

    private Emit anyResults() {
        return dice.oneIn(3) ? Emit.UPDATES : finalResults();
    }

    private Emit finalResults() {
        return dice.oneIn(5) ? Emit.PUNCTUATED : dice.oneIn(2) ? Emit.ON_CLOSE : Emit.SUPPRESSED;
    }

    private long grace(long leastMs) {
        return leastMs + (dice.oneIn(4) ? 300 : 0);
    }
}
