package io.millrace.runtime.restore;

import io.millrace.kafka.LogReader;
import io.millrace.kafka.TaskTimeout;
import io.millrace.metrics.ThreadMetrics;
import io.millrace.runtime.Services;
import io.millrace.runtime.lifecycle.Controls;
import io.millrace.runtime.thread.Mailbox;
import io.millrace.runtime.thread.Threads;
import io.millrace.state.query.StoreSource;
import io.millrace.support.Closing;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.processor.TaskId;
import org.jspecify.annotations.Nullable;

/**
 * Restores one processing thread's new tasks and keeps its standbys up to date, on a thread of its own. The public
 * methods are for the processing thread, and only {@link #close} waits.
 */
public final class StateUpdater implements AutoCloseable {
    /** How long a poll waits for records, and so how long a message may. */
    private static final long READ_MS = 20;

    /** How often to look again for what sends no message: stores that another thread still has, or an open transaction. */
    private static final long GLANCE_MS = 10;

    private static final long FAILURE_PAUSE_MS = 100;

    /** One task on its way from being assigned to running. */
    public static final class Restoration {
        private final TaskId id;
        private volatile Restorer.@Nullable Ready ready;

        private Restoration(TaskId id) {
            this.id = id;
        }

        /** Null until the task has caught up. Whoever takes it owns its stores, and must not {@link #cancel} it. */
        public Restorer.@Nullable Ready ready() {
            return ready;
        }
    }

    /** What the processing thread hears, through its mailbox. */
    public interface Listener {
        void onRestored();

        void onMissingTopic();
    }

    private final Mailbox mailbox = new Mailbox();
    private final Mailbox owner;
    private final StreamThreadCalls streamThread;
    private final Runnable restored;
    private final LocalState state;
    private final Controls controls;
    private final LongSupplier clock;
    private final LogReader reader;
    private final Restorer restorer;
    private final Standbys standbys;
    private final Map<TaskId, Restoration> restorations = new HashMap<>();
    private final Threads.Loop thread;

    public StateUpdater(Services services, String ownerName, ThreadMetrics meters, Mailbox owner, Listener listener) {

        this.owner = owner;
        this.streamThread = new StreamThreadCalls(owner);
        this.restored = listener::onRestored;
        this.state = services.state();
        this.controls = services.controls();
        this.clock = services.clock();
        this.reader = services.clients().restoreReader(ownerName);
        Runnable answered = () -> {};
        Runnable missingTopic = listener::onMissingTopic;
        RestorePlanner planner = new RestorePlanner(
                services.plan(),
                services.admin(),
                services.checkpoints(),
                services.resets(),
                () -> mailbox.post(answered));
        long acceptableLag = services.groupSettings().acceptableLag();
        this.restorer = new Restorer(
                StoreSource.Role.RESTORING,
                state,
                planner,
                reader,
                new TaskTimeout(services.settings().taskTimeoutMs()),
                acceptableLag,
                clock,
                streamThread,
                () -> owner.post(missingTopic));
        this.standbys = new Standbys(
                new Restorer(
                        StoreSource.Role.STANDBY,
                        state,
                        planner,
                        reader,
                        new TaskTimeout(Long.MAX_VALUE),
                        acceptableLag,
                        clock,
                        streamThread,
                        () -> {}),
                state,
                controls,
                clock);
        mailbox.post(meters::adopt);
        this.thread =
                services.threads().start(ownerName.replace("-StreamThread-", "-StateUpdater-"), mailbox, this::step);
    }

    public Restoration restore(TaskId id, Set<TopicPartition> inputs) {
        Restoration restoration = new Restoration(id);
        mailbox.post(() -> {
            restorations.put(id, restoration);
            restorer.add(id, inputs, null, controls.restoreListener);
        });
        return restoration;
    }

    /** What has been restored is kept, and the stores stay open for their next owner. */
    public void cancel(Restoration restoration) {
        mailbox.post(() -> {
            Restorer.Ready ready = restoration.ready;
            if (ready != null) {
                state.park(ready.stores());
            } else if (restorations.remove(restoration.id, restoration)) {
                restorer.remove(restoration.id);
            }
        });
    }

    /** See {@link Standbys#assign}. */
    public void assignStandbys(Map<TaskId, Set<TopicPartition>> tasks, Set<TaskId> promoted) {
        mailbox.post(() -> standbys.assign(tasks, promoted));
    }

    /** Closes the chosen stores that no thread has, once this one has let go of those that it has been told to. */
    public void closeParked(Predicate<TaskId> unwanted) {
        mailbox.post(() -> state.closeParked(unwanted));
    }

    private long step() {
        try {
            mailbox.drain();
            long nowMs = clock.getAsLong();
            if (!restorer.isEmpty()) {
                restoreTasks(nowMs);
                return restorer.isReading() || restorer.isEmpty() ? 0 : GLANCE_MS;
            }
            if (controls.paused) {
                return FAILURE_PAUSE_MS;
            }
            standbys.step(nowMs, READ_MS);
            return standbys.isReading() ? 0 : Math.max(GLANCE_MS, standbys.restMs(clock.getAsLong()));
        } catch (RuntimeException | Error e) {
            owner.post(() -> {
                throw e;
            });
            return FAILURE_PAUSE_MS;
        }
    }

    private void restoreTasks(long nowMs) {
        standbys.standAside();
        restorer.step(nowMs, READ_MS);
        for (Restorer.Ready ready = restorer.takeReady(); ready != null; ready = restorer.takeReady()) {
            Objects.requireNonNull(restorations.remove(ready.stores().id)).ready = ready;
            owner.post(restored);
        }
    }

    /** Does what it has been told so far, on the calling thread if need be. */
    @Override
    public void close() {
        streamThread.close();
        thread.stop();
        List<Runnable> steps = new ArrayList<>();
        for (Runnable message = mailbox.next(); message != null; message = mailbox.next()) {
            steps.add(message);
        }
        steps.add(reader::close);
        Closing.all(null, steps);
    }
}
