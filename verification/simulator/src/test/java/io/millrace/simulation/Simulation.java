package io.millrace.simulation;

import io.millrace.simulation.cluster.Timeline;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** One seed's run: input and faults for a few seconds, then calm, in which all work must get done. */
final class Simulation implements Feed.Calm {
    static final int SHOWN_LINES = 60;
    static final String OVERWRITTEN = "changelog written by a former owner";

    /** Far more than all the time-outs together. */
    private static final int PATIENCE_MS = 60_000;

    /** Input may still be arriving when that is over. */
    private static final int SETTLING_MS = 2_000;

    /** @param tally how often each fault struck, and what else of note happened */
    record Result(long seed, Setup setup, Optional<String> failure, Map<String, Integer> tally, Timeline time) {
        String report(int traceLines) {
            List<String> trace = time.trace();
            return "Seed %d: %s%n%s%n%s%nTo see all of it: verification/simulate %s--seeds %d --trace%n"
                    .formatted(
                            seed,
                            failure.map(why -> why.lines().findFirst().orElse(""))
                                    .orElse("passed"),
                            setup,
                            String.join("\n", trace.subList(Math.max(0, trace.size() - traceLines), trace.size())),
                            setup.script() instanceof TimeScript
                                    ? "--event-time "
                                    : setup.script() instanceof OperatorScript ? "--operators " : "",
                            seed);
        }
    }

    private final World world;
    private final Timeline time;
    private final Fleet fleet;

    private Simulation(World world, Fleet fleet) {
        this.world = world;
        this.time = world.time;
        this.fleet = fleet;
    }

    static Result run(long seed, UnaryOperator<Setup> adjustment, Seams seams) {
        Timeline time = new Timeline(seed);
        return run(seed, time, adjustment.apply(Setup.draw(time)), seams);
    }

    static Result runInEventTime(long seed, UnaryOperator<Setup> adjustment, Seams seams) {
        Timeline time = new Timeline(seed);
        return run(seed, time, adjustment.apply(TimeScript.draw(time)), seams);
    }

    static Result run(long seed, Timeline time, Setup setup, Seams seams) {
        try (World world = new World(time, setup, seams);
                Fleet fleet = new Fleet(world)) {
            new Simulation(world, fleet).play();
            return new Result(seed, setup, world.failure(), world.tally, time);
        }
    }

    private void play() {
        Stream.concat(world.sources.stream(), Stream.of(Workload.OUT))
                .forEach(topic -> world.cluster.createTopic(topic, world.setup.partitions(), Map.of()));
        if (world.strikes(Fault.SLOW_MARKERS, 1)) {
            world.count(Fault.SLOW_MARKERS);
            world.cluster.delayMarkers(Setup.MAX_POLL_MS);
        }
        Feed feed = world.setup.script().feed(world);
        int stormMs = feed.begin();
        fleet.start();
        time.after(stormMs, world::calmDown);
        time.runFor(stormMs);
        await(Optional::empty);
        feed.end(this);
        world.oracle.onAllProcessed();
        if (world.oracle.stateWasOverwritten()) {
            world.count(OVERWRITTEN);
        }
        if (fleet.runs().stream().anyMatch(run -> run.standbyTasks() > 0)) {
            world.count("ended with standbys");
        }
    }

    @Override
    public void whileAllAreStopped(Runnable action) {
        fleet.killAll();
        action.run();
    }

    @Override
    public void await(Supplier<Optional<String>> outstanding) {
        long deadlineMs = time.nowMs() + PATIENCE_MS;
        while (!time.isStopped() && !(isSettled() && outstanding.get().isEmpty())) {
            time.runFor(100);
            if (time.nowMs() > deadlineMs && isSettled()) {
                outstanding.get().ifPresent(world::fail);
            } else if (time.nowMs() > deadlineMs + SETTLING_MS) {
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
