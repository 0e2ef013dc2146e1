package io.millrace.runtime.restore;

import io.millrace.runtime.lifecycle.Controls;
import io.millrace.support.Closing;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.processor.StandbyUpdateListener.SuspendReason;
import org.apache.kafka.streams.processor.TaskId;
import org.jspecify.annotations.Nullable;

/**
 * The standbys of one thread. Each is restored again and again, in rounds, so that it meets every check that a task meets
 * before it runs, and never passes the offset that is committed in a source topic.
 */
public final class Standbys {
    private static final long ROUND_MS = 1_000;

    /** The pause between rounds once no log has grown for {@link #IDLE_AFTER_MS}. */
    private static final long IDLE_ROUND_MS = 2_000;

    private static final long IDLE_AFTER_MS = 5_000;

    private static final class Standby {
        final Set<TopicPartition> inputs;
        final StandbyListenerAdapter news;
        /** Its stores between two rounds. During one the restorer has them. */
        Restorer.@Nullable Ready resting;

        long position;

        Standby(Set<TopicPartition> inputs, StandbyListenerAdapter news) {
            this.inputs = inputs;
            this.news = news;
        }
    }

    private final LocalState state;
    private final Controls controls;
    private final LongSupplier clock;
    private final Restorer restorer;
    private final Map<TaskId, Standby> standbys = new TreeMap<>();
    private long roundAtMs;
    private long grewAtMs;

    Standbys(Restorer restorer, LocalState state, Controls controls, LongSupplier clock) {
        this.restorer = restorer;
        this.state = state;
        this.controls = controls;
        this.clock = clock;
    }

    /**
     * Makes these the thread's standbys. The others are given up with their stores left open.
     *
     * @param promoted the tasks that this process is to run
     */
    public void assign(Map<TaskId, Set<TopicPartition>> tasks, Set<TaskId> promoted) {
        List<Runnable> steps = new ArrayList<>();
        new TreeMap<>(standbys).forEach((id, standby) -> {
            if (!standby.inputs.equals(tasks.get(id))) {
                standbys.remove(id);
                Restorer.Ready resting = standby.resting;
                steps.add(resting == null ? () -> restorer.remove(id) : () -> state.park(resting.stores()));
                steps.add(() ->
                        standby.news.suspend(promoted.contains(id) ? SuspendReason.PROMOTED : SuspendReason.MIGRATED));
            }
        });
        tasks.forEach((id, inputs) -> standbys.putIfAbsent(
                id, new Standby(inputs, new StandbyListenerAdapter(id, controls.standbyListener))));
        grewAtMs = clock.getAsLong();
        roundAtMs = grewAtMs - ROUND_MS;
        Closing.all(null, steps);
    }

    public boolean isReading() {
        return restorer.isReading();
    }

    /** How long there is nothing to do, or 0 during a round. */
    public long restMs(long nowMs) {
        if (standbys.isEmpty()) {
            return Long.MAX_VALUE;
        }
        return restorer.isEmpty() ? Math.max(0, roundMs() - Math.abs(nowMs - roundAtMs)) : 0;
    }

    private long roundMs() {
        return roundAtMs - grewAtMs > IDLE_AFTER_MS ? IDLE_ROUND_MS : ROUND_MS;
    }

    /** Leaves the reader to the thread's own tasks until the next step. */
    public void standAside() {
        restorer.standAside();
    }

    public void step(long nowMs, long waitMs) {
        if (Math.abs(nowMs - roundAtMs) >= roundMs()) {
            roundAtMs = nowMs;
            standbys.forEach((id, standby) -> {
                if (!restorer.has(id)) {
                    restorer.add(id, standby.inputs, standby.resting, standby.news);
                    standby.resting = null;
                }
            });
        }
        if (!restorer.isEmpty()) {
            restorer.step(nowMs, waitMs);
            for (Restorer.Ready ready = restorer.takeReady(); ready != null; ready = restorer.takeReady()) {
                Standby standby = Objects.requireNonNull(standbys.get(ready.stores().id));
                standby.resting = ready;
                if (standby.position != ready.stores().position()) {
                    standby.position = ready.stores().position();
                    grewAtMs = nowMs;
                }
            }
        }
    }
}
