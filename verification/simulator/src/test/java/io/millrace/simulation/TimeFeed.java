package io.millrace.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.simulation.cluster.Timeline;
import io.millrace.simulation.flow.Audit;
import io.millrace.simulation.flow.Flow;
import io.millrace.simulation.flow.Input;
import io.millrace.simulation.flow.Item;
import io.millrace.simulation.flow.Taps;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** Sends a flow its input, partly as a backlog and partly live, and then demands its results. */
final class TimeFeed implements Feed {
    static final String REWOUND = "input rewound";

    /** Several commits and readings of progress. */
    private static final int LINGER_MS = 1_000;

    /** Less than the time after which a partition that gets nothing is silent. */
    private static final int NOISE_MS = 1_500;

    /** Less than the wait for a backlog or a steady partition, neither of which there is once the input has ended. */
    private static final int WAVE_MS = 25_000;

    private final World world;
    private final Timeline time;
    private final Flow flow;
    private final Taps taps;
    private final Input input;
    private final FinalResults results;
    private final boolean rewinds;

    TimeFeed(World world, Flow flow, Taps taps) {
        this.world = world;
        this.time = world.time;
        this.flow = flow;
        this.taps = taps;
        this.input = Input.draw(time, flow, world.setup.partitions());
        this.results = new FinalResults(world, input, taps);
        this.rewinds = time.oneIn(6);
    }

    @Override
    public int begin() {
        flow.parts().map(Flow::kind).distinct().forEach(world::count);
        input.troubles().forEach(world::count);
        time.note("input", "has %s", input.troubles());
        world.slowSomePartitions();
        input.tables().forEach(this::send);
        for (Input.Entry entry : input.records()) {
            if (entry.atMs() == 0) {
                send(entry);
            } else {
                time.after(entry.atMs(), () -> send(entry));
            }
        }
        time.after(
                input.stormMs(), () -> time.every(NOISE_MS, () -> input.stuck().forEach(this::send)));
        return input.stormMs();
    }

    @Override
    public void end(Calm calm) {
        calm.await(results::outstanding);
        // Each operator that waits keeps one wave back.
        for (int wave = 1; wave <= flow.waitsInARow(); wave++) {
            long sentAtMs = time.nowMs();
            long busyBeforeMs = taps.busyMs();
            input.closers(wave).forEach(this::send);
            calm.await(results::outstanding);
            long tookMs = time.nowMs() - sentAtMs;
            // Each regrouping multiplies the closers, and thousands of them are a backlog.
            boolean backlog = taps.busyMs() - busyBeforeMs > tookMs / 2;
            if (tookMs > WAVE_MS && !backlog) {
                world.fail(
                        "late results: something %s the closers' results for %d ms".formatted(Audit.HELD_BACK, tookMs));
            }
        }
        linger(calm);
        if (rewinds && !time.isStopped()) {
            world.count(REWOUND);
            calm.whileAllAreStopped(this::rewind);
            linger(calm);
        }
    }

    private void linger(Calm calm) {
        calm.await(results::outstanding);
        time.runFor(LINGER_MS);
        calm.await(results::outstanding);
    }

    private void rewind() {
        time.note("input", "is rewound");
        results.expectReplay();
        Stream.concat(input.tables().stream(), input.records().stream())
                .map(entry -> new TopicPartition(entry.topic(), entry.partition()))
                .forEach(world.cluster.offsets(Workload.APPLICATION)::rewind);
    }

    private void send(Input.Entry entry) {
        Item item = entry.item();
        TopicPartition partition = new TopicPartition(entry.topic(), entry.partition());
        long offset = world.cluster
                .log(partition)
                .append(new ProducerRecord<>(
                        entry.topic(),
                        entry.partition(),
                        item.timestampMs(),
                        item.key().getBytes(UTF_8),
                        item.value().getBytes(UTF_8)));
        time.note(
                "input",
                "%s at %d: %s=%s, time %d, delay %s",
                partition,
                offset,
                item.key(),
                item.value(),
                Input.shown(item.timestampMs()),
                item.delay());
    }
}
