package io.millrace.simulation;

import io.millrace.simulation.cluster.Timeline;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.TimeWindows;

/**
 * An application around one {@link Subject}. Its {@link OperatorFeed} judges the results.
 *
 * @param hop whether a repartition stands above the subject
 * @param finalWindows whether the windows below give only their last result
 */
record OperatorScript(Subject subject, boolean hop, Below below, boolean finalWindows) implements Script {
    static final String WINDOWS = "windows";
    static final long WINDOW_MS = 1_000;

    /** Where windows without grace collect the subject's results. */
    enum Below {
        NO_WINDOW,
        WINDOW_IN_THE_TASK,
        WINDOW_BEHIND_A_REPARTITION
    }

    static Simulation.Result run(long seed, UnaryOperator<Setup> adjustment, Seams seams) {
        Timeline time = new Timeline(seed);
        return Simulation.run(seed, time, adjustment.apply(draw(time)), seams);
    }

    private static Setup draw(Timeline dice) {
        Setup usual = Setup.draw(dice);
        boolean hop = dice.oneIn(3);
        Subject subject = switch (dice.between(0, 6)) {
            case 0, 1, 2 -> CallSubject.draw(dice, hop);
            case 3 -> new TimerSubject(hop);
            case 4, 5 -> new ExpirySubject(hop, dice.oneIn(3), dice.oneIn(2));
            default -> new DistinctSubject(dice.oneIn(3));
        };
        return new Setup(
                        new OperatorScript(subject, hop, dice.oneOf(List.of(Below.values())), dice.oneIn(2)),
                        usual.guarantee(),
                        usual.storage(),
                        usual.partitions(),
                        usual.instances(),
                        usual.lastingIds(),
                        usual.faults(),
                        usual.settings())
                .with(subject.settings());
    }

    @Override
    public List<Expectation> build(StreamsBuilder builder) {
        KStream<String, String> input = builder.stream(Workload.LEFT, Consumed.with(Serdes.String(), Serdes.String()));
        KStream<String, String> results = subject.addBelow(hop ? mixed(input, "above", 2) : input);
        results.to(Workload.OUT);
        if (below != Below.NO_WINDOW) {
            // The DSL takes a processor's output for re-keyed, and would choose the partitions itself.
            boolean apart = below == Below.WINDOW_BEHIND_A_REPARTITION || subject instanceof TimerSubject;
            (apart ? mixed(results, "below", 3) : results)
                    .groupByKey(Grouped.with(Serdes.String(), Serdes.String()))
                    .windowedBy(TimeWindows.ofSizeWithNoGrace(Duration.ofMillis(WINDOW_MS)))
                    .emitStrategy(finalWindows ? EmitStrategy.onWindowClose() : EmitStrategy.onWindowUpdate())
                    .reduce((all, next) -> all + " " + next, Materialized.as("collected"))
                    .toStream((window, all) ->
                            window.key() + "@" + window.window().start())
                    .to(WINDOWS, Produced.with(Serdes.String(), Serdes.String()));
        }
        return List.of();
    }

    /** Neighbouring letters, which come from different partitions, go to the same one. */
    @SuppressWarnings("removal") // It is still the one method that a partitioner must have.
    private static KStream<String, String> mixed(KStream<String, String> stream, String name, int neighbours) {
        return stream.repartition(Repartitioned.with(Serdes.String(), Serdes.String())
                .withName(name)
                .withStreamPartitioner(
                        (topic, key, value, count) -> Optional.of(Set.of(mixedPartitionOf(key, neighbours, count)))));
    }

    private static int mixedPartitionOf(String key, int neighbours, int partitions) {
        return (Character.toLowerCase(key.charAt(0)) - 'a') / neighbours % partitions;
    }

    /** That of the subject's task for this key. */
    static int partitionOf(String key, boolean hop, int partitions) {
        return hop ? mixedPartitionOf(key, 2, partitions) : Event.partitionOf(key, partitions);
    }

    @Override
    public Feed feed(World world) {
        return new OperatorFeed(world, this);
    }
}
