package io.millrace.simulation;

import io.millrace.kafka.Clients;
import io.millrace.kafka.ClusterAdmin;
import io.millrace.kafka.Departure;
import io.millrace.kafka.Futures;
import io.millrace.kafka.GroupMember;
import io.millrace.kafka.GroupReader;
import io.millrace.kafka.InputBudget;
import io.millrace.kafka.KafkaClients;
import io.millrace.kafka.TransactionalWriter;
import io.millrace.kafka.WriteProfile;
import io.millrace.kafka.Writer;
import io.millrace.metrics.MetricsRegistry;
import io.millrace.runtime.Services;
import io.millrace.runtime.worker.SteppedInstance;
import io.millrace.runtime.worker.SteppedInstance.SteppedWorker;
import io.millrace.simulation.cluster.FakeAdmin;
import io.millrace.simulation.cluster.FakeClientSupplier;
import io.millrace.simulation.cluster.Partial;
import io.millrace.simulation.cluster.Timeline;
import io.millrace.state.InputCursor;
import io.millrace.state.StateBackend;
import io.millrace.state.StoreLog;
import io.millrace.state.TaskState;
import io.millrace.state.memory.StateSettings;
import io.millrace.state.memory.TieredBackend;
import io.millrace.task.TaskEnvironment;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.processor.TaskId;

/** One run of a process, from its start to its close or crash. Failed threads are replaced. */
final class Run {
    static final String PROCESSED = "records processed";

    private static final int HOUSEKEEPING_MS = 500;
    private static final int REPLACEMENT_PAUSE_MS = 250;
    private static final int REBALANCE_WAIT_MS = 1_000;

    final String name;
    final Disk disk;
    private final World world;
    private final Timeline time;
    private final FaultyLink link;
    private final FakeAdmin admin;
    private final TieredBackend backend;
    private final SteppedThreads helpers;
    private final SteppedInstance instance;
    private final Consumer<Disk> onEnd;
    private final List<SteppedWorker> workers = new ArrayList<>();
    private int threads;
    private int closingStores;
    private boolean diskHasFailed;
    private Departure departure;

    /** @param onEnd is given what the run leaves on disk */
    Run(World world, String name, Disk disk, Consumer<Disk> onEnd) {
        this.world = world;
        this.time = world.time;
        this.name = name;
        this.disk = disk;
        this.onEnd = onEnd;
        this.link = new FaultyLink(world, name, this::kill);
        this.admin = new FakeAdmin(world.cluster, link, Workload.APPLICATION);
        StateSettings usual = StateSettings.from(world.config);
        Map<String, Object> settings = new HashMap<>(usual.appConfigs());
        settings.put(Disk.SETTING, disk);
        this.backend = new TieredBackend(new StateSettings(
                usual.heapBytes(),
                usual.nativeBytes(),
                usual.cacheBytes(),
                usual.uncommittedBytes(),
                // Under the smallest budget, steps of a few writes overflow.
                usual.heapBytes() == 1 ? 500 : usual.minOverflowBytes(),
                usual.configSetter(),
                settings));
        boolean lasting = world.setup.lastingIds();
        UUID id = lasting ? disk.processId : time.uuid();
        InputBudget input = new InputBudget(world.setup.inputHeapBytes());
        Clients clients =
                new KafkaClients(world.config, new FakeClientSupplier(world.cluster, link), name, id, lasting, input);
        TaskEnvironment environment = new TaskEnvironment(
                world.plan,
                world.config,
                Partial.of(StateBackend.class, new Backend()),
                disk.directory,
                new MetricsRegistry(new Metrics()),
                Map.of());
        this.helpers = new SteppedThreads(time, this::after);
        this.instance = new SteppedInstance(
                name,
                Services.of(
                        environment,
                        Partial.over(Clients.class, clients, new Wrapping(clients)),
                        id,
                        time::nowMs,
                        helpers,
                        this::closeStoresSoon),
                this::rename);
    }

    final class Backend {
        public TaskState open(TaskId task, Path directory, Map<String, StoreLog> logs, InputCursor input) {
            if (!link.isAlive()) {
                throw new Crash();
            }
            TaskState state = backend.open(task, directory, logs, input);
            return world.seams.wrap(Partial.over(
                    TaskState.class, state, new WatchedState(state, task, logs, disk, world, link::isAlive)));
        }
    }

    final class Wrapping {
        private final Clients clients;

        Wrapping(Clients clients) {
            this.clients = clients;
        }

        public ClusterAdmin admin() {
            return world.seams.wrap(admin);
        }

        public Writer writer(String thread, WriteProfile profile) {
            return world.seams.wrap(clients.writer(thread, profile));
        }

        public TransactionalWriter transactionalWriter(String thread, int number, WriteProfile profile) {
            return world.seams.wrapTransactional(clients.transactionalWriter(thread, number, profile));
        }

        public GroupReader groupReader(String thread, int number, GroupMember member) {
            return clients.groupReader(thread, number, world.seams.wrap(member));
        }
    }

    void start(int threadCount) {
        time.note(name, "starts with %d threads", threadCount);
        List<Integer> former = IntStream.rangeClosed(threadCount + 1, disk.highestThread)
                .boxed()
                .toList();
        disk.highestThread = Math.max(disk.highestThread, threadCount);
        threads = threadCount;
        IntStream.rangeClosed(1, threadCount).forEach(this::startThread);
        after(1, () -> tolerate(() -> instance.prepare(former)));
        repeat(() -> time.between(1, 40), admin::hearOne);
        repeat(() -> HOUSEKEEPING_MS, () -> tolerate(instance::keepHouse));
    }

    /** Whether every thread has all its tasks, and has restored them. */
    boolean isRunning() {
        return departure == null
                && workers.size() == threads
                && workers.stream().allMatch(SteppedWorker::isRunning);
    }

    int activeTasks() {
        return workers.stream().mapToInt(SteppedWorker::activeTasks).sum();
    }

    int standbyTasks() {
        return workers.stream().mapToInt(SteppedWorker::standbyTasks).sum();
    }

    void failDisk(int forMs) {
        disk.setFailing(true);
        diskHasFailed = true;
        time.after(forMs, () -> disk.setFailing(false));
    }

    void close(Departure how) {
        departure = how;
    }

    void kill() {
        if (link.isAlive()) {
            Disk left = disk.copyTo(world.newDirectory());
            release();
            onEnd.accept(left);
        }
    }

    /** Frees its memory and its databases. */
    void release() {
        link.cut();
        disk.setFailing(false);
        backend.close();
        instance.forgetThreads();
    }

    private void rename(UUID id) {
        world.count("new process id");
        time.note(name, "takes a new process id");
        disk.processId = id;
    }

    private void startThread(int number) {
        String thread = name + "-StreamThread-" + number;
        SteppedWorker worker =
                instance.new SteppedWorker(thread, number, time.uuid().getLeastSignificantBits());
        workers.add(worker);
        afterHelpers(time.between(1, 50), thread, () -> turn(worker, thread, number));
    }

    private void turn(SteppedWorker worker, String thread, int number) {

        if (departure == null) {
            try {
                int processed = worker.runOnce();
                if (processed > 0) {
                    world.count(PROCESSED, processed);
                    time.note(thread, "processes %d records", processed);
                }
                afterHelpers(time.between(1, processed > 0 ? 20 : 50), thread, () -> turn(worker, thread, number));
                return;
            } catch (RuntimeException e) {
                boolean mayFail = diskHasFailed || world.seams.failsLikeADisk();
                if (!(mayFail && Futures.causedBy(e, ProcessorStateException.class)) || !link.isAlive()) {
                    throw e;
                }
                world.count("thread replaced");
                time.note(thread, "fails, because its disk does");
            }
        }
        workers.remove(worker);
        windUp(worker, thread, number, time.nowMs() + REBALANCE_WAIT_MS);
    }

    private void windUp(SteppedWorker worker, String thread, int number, long waitUntilMs) {
        AtomicBoolean waits = new AtomicBoolean();
        tolerate(() -> waits.set(time.nowMs() < waitUntilMs && worker.attendRebalance()));
        if (waits.get()) {
            afterHelpers(time.between(1, 60), thread, () -> windUp(worker, thread, number, waitUntilMs));
            return;
        }
        tolerate(worker::retire);
        tolerate(() -> worker.close(Objects.requireNonNullElse(departure, Departure.LEAVE_UNLESS_STATIC)));
        if (departure == null) {
            after(REPLACEMENT_PAUSE_MS, () -> startThread(number));
        } else if (--threads == 0) {
            instance.closeStores();
            endOnceStoresAreClosed();
        }
    }

    private void closeStoresSoon(Runnable closing) {
        closingStores++;
        after(time.between(1, 100), () -> {
            closing.run();
            closingStores--;
        });
    }

    private void endOnceStoresAreClosed() {
        if (closingStores > 0) {
            after(10, this::endOnceStoresAreClosed);
        } else {
            time.note(name, "has closed");
            kill();
        }
    }

    /** For steps whose failures the runtime only logs. */
    private void tolerate(Runnable step) {
        try {
            step.run();
        } catch (KafkaException e) {
            time.note(name, "gives up a step: %s", e.getClass().getSimpleName());
        }
    }

    private void repeat(IntSupplier delayMs, Runnable step) {
        after(delayMs.getAsInt(), () -> {
            repeat(delayMs, step);
            step.run();
        });
    }

    private void afterHelpers(int delayMs, String worker, Runnable step) {
        after(delayMs, worker, () -> {
            if (helpers.isHelping(worker)) {
                afterHelpers(time.between(1, 20), worker, step);
            } else {
                step.run();
            }
        });
    }

    private void after(int delayMs, Runnable step) {
        after(delayMs, name, step);
    }

    /** Runs a step of one of the process's threads, once it is not frozen and unless it is dead. */
    private void after(int delayMs, String thread, Runnable step) {
        time.after(delayMs, () -> {
            String outer = world.currentThread;
            world.currentThread = thread;
            try {
                if (link.isRunning()) {
                    step.run();
                } else if (link.isAlive()) {
                    after(time.between(1, 200), thread, step);
                }
            } catch (Crash | RuntimeException e) {
                if (link.isAlive()) {
                    StringWriter stack = new StringWriter();
                    e.printStackTrace(new PrintWriter(stack));
                    world.fail("a thread of %s fails: %s".formatted(name, stack));
                }
            } finally {
                world.currentThread = outer;
            }
        });
    }
}
