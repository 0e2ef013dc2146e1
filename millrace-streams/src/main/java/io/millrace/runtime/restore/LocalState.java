package io.millrace.runtime.restore;

import io.millrace.plan.Subtopology;
import io.millrace.state.LocalFiles;
import io.millrace.state.query.StoreSource;
import io.millrace.support.FileTrees;
import io.millrace.task.TaskEnvironment;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.processor.TaskId;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one owner of all task state in a process. It lends each task's stores to one thread at a time, and keeps them open
 * while the task moves from one thread to another.
 */
public final class LocalState {
    private static final Logger LOG = LoggerFactory.getLogger(LocalState.class);

    private final TaskEnvironment environment;
    private final Executor closers;
    private final LongSupplier clock;
    private final long startedMs;
    private final Map<TaskId, OpenStores> open = new ConcurrentHashMap<>();
    /** Tasks whose stores or files someone is working on. Slow work is done under this claim, and not under the lock. */
    private final Set<TaskId> claimed = ConcurrentHashMap.newKeySet();

    private final Map<TaskId, Long> closedAtMs = new ConcurrentHashMap<>();

    /** Parked stores are closed on {@code closers}, since that writes them to disk and would hold up running tasks. */
    public LocalState(TaskEnvironment environment, LongSupplier clock, Executor closers) {
        this.closers = closers;
        this.environment = environment;
        this.clock = clock;
        this.startedMs = clock.getAsLong();
    }

    /** Lends a task's stores, or returns null while another thread still has them. */
    @Nullable
    OpenStores acquire(TaskId task, StoreSource.Role role) {
        Subtopology subtopology = environment.plan().subtopology(task.subtopology());
        if (subtopology.stores().isEmpty()) {
            return new OpenStores(task, subtopology, environment);
        }
        if (!claimed.add(task)) {
            return null;
        }
        OpenStores stores = open.get(task);
        try {
            if (stores == null) {
                stores = new OpenStores(task, subtopology, environment);
                open.put(task, stores);
                noteOf(task).delete();
            }
        } finally {
            if (stores == null) {
                claimed.remove(task);
            }
        }
        stores.stores.meters().show();
        stores.role = role;
        return stores;
    }

    /** Takes back stores that hold nothing uncommitted, and leaves them open for their next owner. */
    public void park(OpenStores stores) {
        stores.stores.meters().hide();
        if (open.containsKey(stores.id)) {
            stores.role = null;
            claimed.remove(stores.id);
        } else {
            stores.stores.close();
        }
    }

    /** Takes stores back and closes them. What was not confirmed is lost. */
    public void discard(OpenStores stores) {
        end(stores, stores.lastingPosition(), stores.stores::close);
    }

    /** Takes stores back, closes them, and deletes what came from these logs. */
    public void wipe(OpenStores stores, Set<TopicPartition> logs) {
        end(stores, 0, () -> stores.stores.state().wipe(logs));
    }

    private void end(OpenStores stores, long position, Runnable closing) {
        stores.stores.meters().hide();
        stores.role = null;
        boolean shared = open.remove(stores.id) != null;
        try {
            closing.run();
            if (shared) {
                noteOf(stores.id).write(position);
            }
        } finally {
            closedAtMs.put(stores.id, clock.getAsLong());
            claimed.remove(stores.id);
        }
    }

    /** Sets about closing the parked stores that no thread of this process is about to take. */
    public void keepOnly(Set<TaskId> wanted) {
        closeParked(task -> !wanted.contains(task));
    }

    /** Sets about closing those of the parked stores that are not wanted any more. */
    public void closeParked(Predicate<TaskId> unwanted) {
        for (TaskId task : open.keySet()) {
            if (unwanted.test(task) && claimed.add(task)) {
                closers.execute(() -> closeClaimed(task));
            }
        }
    }

    private void closeClaimed(TaskId task) {
        OpenStores stores = open.get(task);
        if (stores == null) {
            claimed.remove(task);
            return;
        }
        try {
            discard(stores);
        } catch (RuntimeException e) {
            LOG.error(
                    "The stores of task {} could not be closed. What has a changelog will be restored from it.",
                    task,
                    e);
        }
    }

    public Collection<OpenStores> open() {
        return open.values();
    }

    public boolean isWarm(TaskId task) {
        OpenStores stores = open.get(task);
        return stores != null && stores.warm;
    }

    /**
     * The position of each task of which there is state here, in memory or on disk.
     *
     * @param own the tasks of the thread that asks. Those that another thread has are left for it to report.
     */
    public Map<TaskId, Long> positions(Set<TaskId> own) {
        Set<TaskId> tasks = LocalFiles.tasksIn(environment.stateDirectory());
        tasks.addAll(open.keySet());
        Map<TaskId, Long> positions = new TreeMap<>();
        for (TaskId task : tasks) {
            OpenStores stores = open.get(task);
            if (stores == null) {
                positions.put(task, noteOf(task).read());
            } else if (stores.role == null || own.contains(task)) {
                positions.put(task, stores.position());
            }
        }
        return positions;
    }

    private PositionFile noteOf(TaskId task) {
        return new PositionFile(environment.directoryOf(task));
    }

    /** Deletes the files of tasks that have not been open since a given time, and are not about to be. */
    public void deleteClosedSince(long timeMs, Set<TaskId> wanted) {
        for (TaskId task : LocalFiles.tasksIn(environment.stateDirectory())) {
            if (!wanted.contains(task) && claimed.add(task)) {
                try {
                    if (!open.containsKey(task) && closedAtMs.getOrDefault(task, startedMs) <= timeMs) {
                        FileTrees.delete(environment.directoryOf(task));
                    }
                } finally {
                    claimed.remove(task);
                }
            }
        }
    }
}
