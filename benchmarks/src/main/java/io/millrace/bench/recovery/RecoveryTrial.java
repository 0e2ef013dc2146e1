package io.millrace.bench.recovery;

import static io.millrace.bench.recovery.Deployment.PARTITIONS;

import io.millrace.broker.LocalBroker;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.BooleanSupplier;

/** One scenario on one contender. */
final class RecoveryTrial {
    /** Above {@code acceptable.recovery.lag} for each task, so that an empty disk does not count as warm. */
    static final int SMALL_STATE_KEYS = 100_000;

    private static final Duration SETTLE = Duration.ofSeconds(2);

    /** A trial with small state that takes longer than this is waiting for a timer, and needs next to no CPU. */
    private static final Duration ALONE_FOR = Duration.ofSeconds(8);

    private static final String FIRST = "first";
    private static final String SECOND = "second";

    final Scenario scenario;
    final Contender contender;
    private final int keys;
    private final Duration limit;
    private final CountDownLatch quiet = new CountDownLatch(1);

    RecoveryTrial(Scenario scenario, Contender contender, int keys, Duration limit) {
        this.scenario = scenario;
        this.contender = contender;
        this.keys = scenario == Scenario.CRASH ? keys : Math.min(keys, SMALL_STATE_KEYS);
        this.limit = limit;
    }

    /** Returns once the trial has ended, or only waits, so that the next may begin. */
    void awaitQuiet() throws InterruptedException {
        quiet.await();
    }

    /** Returns the figures, in words. */
    String run(LocalBroker broker) throws IOException {
        try (var deployment = new Deployment(broker, scenario, contender, keys)) {
            return switch (scenario) {
                case CRASH -> crash(deployment);
                case CLOSE, CLOSE_STANDBY -> close(deployment);
                case JOIN -> join(deployment);
            };
        } finally {
            quiet.countDown();
        }
    }

    private String crash(Deployment deployment) throws IOException {
        Timeline timeline = deployment.timeline;
        deployment.start(FIRST, "disk");
        deployment.fillState();
        deployment.pass(SETTLE);

        deployment.kill(FIRST);
        timeline.mark(System.nanoTime());
        deployment.start(SECOND, "disk");
        boolean recovered =
                deployment.await(limit, () -> timeline.partitionsOf(SECOND).size() == PARTITIONS);
        List<Double> seconds = timeline.secondsToTakeOver(SECOND);
        if (recovered) {
            deployment.drain();
        }
        return "first output after %s, from every partition after %s"
                .formatted(
                        seconds.isEmpty() ? overTheLimit() : show(seconds.get(0)),
                        recovered ? show(seconds.get(PARTITIONS - 1)) : overTheLimit());
    }

    private String close(Deployment deployment) throws IOException {
        Timeline timeline = deployment.timeline;
        deployment.start(FIRST, FIRST);
        deployment.start(SECOND, SECOND);
        // While there is no state to speak of, every engine shares out the tasks at once.
        deployment.require(
                () -> timeline.partitionsOf(FIRST).size() == PARTITIONS / 2
                        && timeline.partitionsOf(SECOND).size() == PARTITIONS / 2,
                "The instances did not share the tasks");
        deployment.fillState();
        deployment.pass(SETTLE);

        List<Integer> staying = timeline.partitionsOf(FIRST);
        List<Integer> moving = timeline.partitionsOf(SECOND);
        timeline.mark(System.nanoTime());
        deployment.askToClose(SECOND);
        boolean recovered =
                awaitWithinLimit(deployment, () -> timeline.partitionsOf(SECOND).isEmpty());
        if (recovered) {
            deployment.drain();
        }
        return "its partitions stall for %s, the others for %s"
                .formatted(recovered ? silence(timeline, moving) : overTheLimit(), silence(timeline, staying));
    }

    private String join(Deployment deployment) throws IOException {
        Timeline timeline = deployment.timeline;
        deployment.start(FIRST, FIRST);
        deployment.fillState();
        deployment.pass(SETTLE);

        timeline.mark(System.nanoTime());
        deployment.start(SECOND, SECOND);
        boolean joined = awaitWithinLimit(
                deployment, () -> !timeline.partitionsOf(SECOND).isEmpty());
        String firstTask = joined ? show(timeline.secondsToTakeOver(SECOND).get(0)) : overTheLimit();
        // A second task may be on its way, and must not count as one that stays.
        deployment.drain();
        return "first task after %s; those that stay stall for %s"
                .formatted(firstTask, silence(timeline, timeline.partitionsOf(FIRST)));
    }

    private boolean awaitWithinLimit(Deployment deployment, BooleanSupplier done) {
        Duration alone = limit.compareTo(ALONE_FOR) < 0 ? limit : ALONE_FOR;
        if (deployment.await(alone, done)) {
            return true;
        }
        quiet.countDown();
        return deployment.await(limit.minus(alone), done);
    }

    private static String silence(Timeline timeline, List<Integer> partitions) {
        return show(timeline.longestSilenceSeconds(partitions, System.nanoTime()));
    }

    private String overTheLimit() {
        return "over " + limit.toSeconds() + " s";
    }

    private static String show(double seconds) {
        return "%.1f s".formatted(seconds);
    }
}
