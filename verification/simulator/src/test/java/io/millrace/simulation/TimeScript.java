package io.millrace.simulation;

import io.millrace.simulation.cluster.Timeline;
import io.millrace.simulation.flow.Flow;
import io.millrace.simulation.flow.Generator;
import io.millrace.simulation.flow.Taps;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Produced;

/** A generated application whose results depend on event time. Its {@link TimeFeed} judges them. */
record TimeScript(Flow flow, Taps taps) implements Script {
    /** The usual faults and settings, and some partitions that are slow. */
    static Setup draw(Timeline dice) {
        Setup usual = Setup.draw(dice);
        int partitions = dice.oneOf(List.of(2, 2, 3, 4));
        Map<String, Object> settings = new TreeMap<>(usual.settings());
        if (dice.oneIn(4)) {
            settings.remove("commit.interval.ms");
        }
        return new Setup(
                new TimeScript(Generator.draw(dice, partitions), new Taps(dice)),
                usual.guarantee(),
                usual.storage(),
                partitions,
                usual.instances(),
                usual.lastingIds(),
                usual.faults(),
                settings);
    }

    @Override
    public List<Expectation> build(StreamsBuilder builder) {
        flow.build(builder, taps).to(Workload.OUT, Produced.with(Serdes.String(), Serdes.String()));
        return List.of();
    }

    @Override
    public Feed feed(World world) {
        return new TimeFeed(world, flow, taps);
    }
}
