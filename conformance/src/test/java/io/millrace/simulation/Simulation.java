package io.millrace.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.simulation.cluster.Timeline;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** One seed's run: input and faults for a few seconds, then calm, in which all work must get done. */
final class Simulation {
    static final int SHOWN_LINES = 60;
    static final String OVERWRITTEN = "changelog overwritten without a transaction";

    private static final int STORM_MS = 3_000;
    private static final int RECORDS = 30;
    private static final String KEYS = "abcd";
    /** Far more than all the time-outs together. */
    private static final int PATIENCE_MS = 60_000;

    /** @param tally how often each fault struck, and what else of note happened */
    record Result(long seed, Setup setup, Optional<String> failure, Map<String, Integer> tally, Timeline time) {
        String report(int traceLines) {
            List<String> trace = time.trace();
            return "Seed %d: %s%n%s%n%s%nTo see all of it: conformance/simulate --seeds %d --trace%n"
                    .formatted(
                            seed,
                            failure.map(why -> why.lines().findFirst().orElse(""))
                                    .orElse("passed"),
                            setup,
                            String.join("\n", trace.subList(Math.max(0, trace.size() - traceLines), trace.size())),
                            seed);
        }
    }

    private final World world;
    private final Timeline time;
    private final Fleet fleet;
    private final List<String> sources;
    private int sent;
    private long eventTimeMs = Timeline.START_MS - Duration.ofHours(1).toMillis();

    private Simulation(World world, Fleet fleet) {
        this.world = world;
        this.time = world.time;
        this.fleet = fleet;
        this.sources = world.inputTopics.stream()
                .filter(topic -> !world.plan.isInternal(topic))
                .toList();
    }

    static Result run(long seed, UnaryOperator<Setup> adjustment, Seams seams) {
        Timeline time = new Timeline(seed);
        return run(seed, time, adjustment.apply(Setup.draw(time)), seams);
    }

    static Result run(long seed, Timeline time, Setup setup, Seams seams) {
        try (World world = new World(time, setup, seams);
                Fleet fleet = new Fleet(world)) {
            new Simulation(world, fleet).play();
            return new Result(seed, setup, world.failure(), world.tally, time);
        }
    }

    private void play() {
        Stream.concat(sources.stream(), Stream.of(Workload.OUT))
                .forEach(topic -> world.cluster.createTopic(topic, world.setup.partitions(), Map.of()));
        if (world.strikes(Fault.SLOW_MARKERS, 1)) {
            world.count(Fault.SLOW_MARKERS);
            world.cluster.delayMarkers(Setup.MAX_POLL_MS);
        }
        for (int i = 0; i < RECORDS; i++) {
            time.after(
                    time.between(0, STORM_MS),
                    () -> send(time.oneOf(sources), KEYS.charAt(time.between(0, KEYS.length() - 1)), time.oneIn(5)));
        }
        fleet.start();
        time.after(STORM_MS, world::calmDown);
        time.runFor(STORM_MS);
        settle();
        // A row that is wrong only locally shows when its key is next used.
        sources.forEach(topic -> KEYS.chars().forEach(key -> send(topic, (char) key, false)));
        settle();
        world.oracle.onAllProcessed();
        if (world.oracle.stateWasOverwritten()) {
            world.count(OVERWRITTEN);
        }
        if (fleet.runs().stream().anyMatch(run -> run.standbyTasks() > 0)) {
            world.count("ended with standbys");
        }
    }

    /** Time rises from record to record, so none is late. */
    private void send(String topic, char letter, boolean deletes) {
        String key = Character.toString(letter);
        String value = deletes ? null : "v" + ++sent;
        eventTimeMs += time.between(1, 300);
        TopicPartition partition = new TopicPartition(topic, Event.partitionOf(key, world.setup.partitions()));
        long offset = world.cluster
                .log(partition)
                .append(new ProducerRecord<>(
                        topic,
                        partition.partition(),
                        eventTimeMs,
                        key.getBytes(UTF_8),
                        deletes ? null : value.getBytes(UTF_8)));
        time.note("input", "%s at %d: %s=%s, time %d", partition, offset, key, value, eventTimeMs);
    }

    private void settle() {
        long deadlineMs = time.nowMs() + PATIENCE_MS;
        while (!time.isStopped() && !isSettled()) {
            time.runFor(100);
            if (time.nowMs() > deadlineMs) {
                world.fail("no progress: %s have records left, and %s are not running"
                        .formatted(
                                world.oracle.unfinished(),
                                fleet.runs().stream()
                                        .filter(run -> !run.isRunning())
                                        .map(run -> run.name)
                                        .toList()));
            }
        }
    }

    private boolean isSettled() {
        return fleet.isRunning()
                && fleet.runs().stream().mapToInt(Run::activeTasks).sum()
                        == world.plan.subtopologies().size() * world.setup.partitions()
                && world.oracle.unfinished().isEmpty();
    }
}
