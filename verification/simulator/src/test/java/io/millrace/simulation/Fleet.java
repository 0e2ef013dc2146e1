package io.millrace.simulation;

import io.millrace.kafka.Departure;
import io.millrace.simulation.cluster.Offsets;
import io.millrace.simulation.cluster.Timeline;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** The machines: starts processes on them, restarts those that end, and does to them what an operator or a disk might. */
final class Fleet implements AutoCloseable {
    private static final int MAX_MACHINES = 4;
    private static final int MAX_DOWNTIME_MS = 2 * Setup.SESSION_TIMEOUT_MS;
    private static final int TICK_MS = 100;

    private final World world;
    private final Timeline time;
    private final List<Run> runs = new ArrayList<>();
    /** With those that have ended, whose threads may have opened stores as they unwound. */
    private final List<Run> everStarted = new ArrayList<>();

    private final List<Disk> backups = new ArrayList<>();
    private int machines;
    private int machinesEver;

    Fleet(World world) {
        this.world = world;
        this.time = world.time;
    }

    void start() {
        IntStream.range(0, world.setup.instances()).forEach(each -> addMachine());
        time.every(TICK_MS, this::meddle);
    }

    boolean isRunning() {
        return runs.size() == machines && runs.stream().allMatch(Run::isRunning);
    }

    List<Run> runs() {
        return runs;
    }

    /** Leaves the group empty. */
    void killAll() {
        List.copyOf(runs).forEach(Run::kill);
        world.cluster.timeOut(Workload.APPLICATION);
    }

    private void addMachine() {
        machines++;
        String machine = Character.toString('A' + machinesEver++);
        time.after(time.between(0, 300), () -> start(machine, 1, emptyDisk()));
    }

    private Disk emptyDisk() {
        return new Disk(world.newDirectory(), time.uuid());
    }

    private void start(String machine, int count, Disk disk) {
        String name = machine + count;
        Run run = new Run(world, name, disk, left -> {
            runs.removeIf(ended -> ended.name.equals(name));
            if (machines > 1 && world.strikes(Fault.SCALING, 3)) {
                time.note(name, "is gone for good");
                machines--;
            } else {
                time.after(
                        time.between(1, time.oneIn(2) ? TICK_MS : MAX_DOWNTIME_MS),
                        () -> start(machine, count + 1, tamperWith(left)));
            }
        });
        runs.add(run);
        everStarted.add(run);
        run.start(time.oneIn(3) ? 2 : 1);
    }

    private Disk tamperWith(Disk disk) {
        if (strikes(Fault.DELETED_DISK, 4, "disk")) {
            return emptyDisk();
        }
        if (!backups.isEmpty() && strikes(Fault.STALE_DISK, 3, "disk")) {
            return time.oneOf(backups).copyTo(world.newDirectory());
        }
        if (strikes(Fault.CORRUPT_DISK, 2, "disk")) {
            disk.damage(time);
        }
        return disk;
    }

    private void meddle() {
        if (strikes(Fault.COMPACTION, 4, "")) {
            world.cluster.compact();
        }
        if (machines < MAX_MACHINES && strikes(Fault.SCALING, 25, "")) {
            addMachine();
        }
        if (strikes(Fault.EXPIRED_IDS, 8, "")) {
            world.cluster.expireTransactionalIds();
        }
        if (world.plan.keepsCheckpoints()
                && !world.setup.has(Fault.NO_CHECKPOINT_TOPIC)
                && strikes(Fault.EXPIRED_OFFSETS, 30, "")) {
            loseOffsets();
        }
        if (runs.isEmpty()) {
            return;
        }
        Run run = time.oneOf(runs);
        if (world.strikes(Fault.STALE_DISK, 10)) {
            backups.add(run.disk.copyTo(world.newDirectory()));
        }
        if (strikes(Fault.FAILING_DISK, 40, run.name)) {
            run.failDisk(time.between(1, 1_000));
        }
        if (world.strikes(Fault.SCALING, 15)) {
            time.note(run.name, "is asked to close");
            run.close(time.oneOf(List.of(Departure.values())));
        } else if (strikes(Fault.CRASH, 40, run.name)) {
            run.kill();
        }
    }

    /** Without topic ids, expired offsets cannot be told from those of a recreated topic, and the input is read again as on Kafka Streams. */
    private void loseOffsets() {
        killAll();
        Offsets offsets = world.cluster.offsets(Workload.APPLICATION);
        if (world.setup.has(Fault.NO_TOPIC_IDS) || time.oneIn(2)) {
            offsets.commitAgain();
            world.oracle.onOffsetsCommittedAgain();
        } else {
            offsets.expire();
        }
    }

    private boolean strikes(Fault fault, int oneIn, String victim) {
        boolean strikes = world.strikes(fault, oneIn);
        if (strikes) {
            world.count(fault);
            time.note(victim, "%s", fault);
        }
        return strikes;
    }

    @Override
    public void close() {
        everStarted.forEach(Run::release);
    }
}
