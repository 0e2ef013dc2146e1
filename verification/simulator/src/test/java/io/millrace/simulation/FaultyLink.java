package io.millrace.simulation;

import io.millrace.simulation.cluster.Link;
import io.millrace.simulation.cluster.Timeline;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;

/** Lets the faults strike one process at its client calls. */
final class FaultyLink implements Link {
    /** Calls that are part of a commit are few, and are where a fault does most harm. */
    private static final int COMMIT_RARITY = 80;

    private static final int OTHER_RARITY = 500;
    private static final int LOSS_RARITY = 40;
    private static final int MAX_THROTTLE_MS = 200;
    private static final int MAX_STALL_MS = 2 * Setup.MAX_POLL_MS;

    private final World world;
    private final Timeline time;
    private final String name;
    private final Runnable kill;
    private boolean dead;
    private long frozenAtMs;
    private long frozenUntilMs;
    private long cutOffUntilMs;

    FaultyLink(World world, String name, Runnable kill) {
        this.world = world;
        this.time = world.time;
        this.name = name;
        this.kill = kill;
    }

    void cut() {
        dead = true;
    }

    boolean isAlive() {
        return !dead;
    }

    @Override
    public boolean isRunning() {
        return !dead && time.nowMs() >= frozenUntilMs;
    }

    @Override
    public void pass(String call) {
        if (!dead && !world.isCalm()) {
            strike(
                    call,
                    call.contains("ommit") || call.contains("Transaction") || call.equals("a flush")
                            ? COMMIT_RARITY
                            : OTHER_RARITY);
        }
        passAtOnce();
    }

    @Override
    public void passAtOnce() {
        if (dead || time.isStopped()) {
            throw new Crash();
        }
    }

    @Override
    public long frozenForMs() {
        return time.nowMs() < frozenUntilMs ? time.nowMs() - frozenAtMs : 0;
    }

    @Override
    public long throttleMs(int records) {
        if (!world.strikes(Fault.QUOTA, 2)) {
            return 0;
        }
        world.count(Fault.QUOTA);
        return (long) records * time.between(1, MAX_THROTTLE_MS);
    }

    @Override
    public long hangMs() {
        if (!world.strikes(Fault.HUNG_BYSTANDER, 6)) {
            return 0;
        }
        world.count(Fault.HUNG_BYSTANDER);
        return time.between(1, MAX_STALL_MS);
    }

    @Override
    public void awaitsBystander() {
        if (world.currentThread.contains("-StreamThread-") || world.currentThread.contains("-CommitThread-")) {
            world.fail("%s waits for a broker that hosts nothing of the application".formatted(world.currentThread));
        }
    }

    /** The leader must wait for the topics, on Kafka Streams too. */
    @Override
    public <T> T lead(Supplier<T> assignment) {
        String thread = world.currentThread;
        world.currentThread = "leader";
        try {
            return assignment.get();
        } finally {
            world.currentThread = thread;
        }
    }

    private void strike(String call, int rarity) {
        if (world.strikes(Fault.CRASH, rarity)) {
            report(Fault.CRASH, call, 0);
            kill.run();
        } else if (world.strikes(Fault.FREEZE, 2 * rarity)) {
            int forMs = time.between(1, MAX_STALL_MS);
            report(Fault.FREEZE, call, forMs);
            frozenAtMs = time.nowMs();
            frozenUntilMs = time.nowMs() + forMs;
            time.runFor(forMs);
            time.note(name, "goes on");
        } else if (world.strikes(Fault.STALL, 2 * rarity)) {
            int forMs = time.between(1, MAX_STALL_MS);
            report(Fault.STALL, call, forMs);
            time.runFor(forMs);
            time.note(name, "goes on");
        } else if (time.oneIn(rarity / 20)) {
            // No call is instant, so others get their turns within it.
            time.runFor(time.between(1, 20));
        }
    }

    @Override
    public boolean delays(TopicPartition partition) {
        return world.delays(partition);
    }

    @Override
    public Fate fateOf(String request) {
        if (time.nowMs() >= cutOffUntilMs && world.strikes(Fault.OUTAGE, 5 * LOSS_RARITY)) {
            int forMs = time.between(1, Setup.MAX_POLL_MS);
            report(Fault.OUTAGE, request, forMs);
            cutOffUntilMs = time.nowMs() + forMs;
        }
        if (time.nowMs() >= cutOffUntilMs && !world.strikes(Fault.LOSS, LOSS_RARITY)) {
            return Fate.ANSWERED;
        }
        Fate fate = time.oneIn(2) ? Fate.REQUEST_LOST : Fate.REPLY_LOST;
        world.count(Fault.LOSS);
        time.note(name, "%s at %s", fate, request);
        return fate;
    }

    private void report(Fault fault, String call, int forMs) {
        world.count(fault);
        time.note(name, forMs == 0 ? "%s at %s" : "%s at %s, for %d ms", fault, call, forMs);
    }
}
