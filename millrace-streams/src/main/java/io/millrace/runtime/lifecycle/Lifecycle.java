package io.millrace.runtime.lifecycle;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KafkaStreams.State;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An instance's state. Its listener hears of every change in order, and under no lock, so it may call anything. */
public final class Lifecycle {
    private static final Logger LOG = LoggerFactory.getLogger(Lifecycle.class);

    private final String clientId;
    private final Queue<StateChange> untold = new ArrayDeque<>();
    private final CountDownLatch ended = new CountDownLatch(1);
    private volatile State state = State.CREATED;
    private volatile KafkaStreams.@Nullable StateListener listener;
    private volatile @Nullable Thread teller;

    private record StateChange(State from, State to) {}

    public Lifecycle(String clientId) {
        this.clientId = clientId;
    }

    public State state() {
        return state;
    }

    public void setListener(KafkaStreams.@Nullable StateListener listener) {
        this.listener = listener;
    }

    /** Changes the state if that is allowed. Follow it with {@link #tell}, once no lock is held. */
    public synchronized boolean moveTo(State next) {
        if (state == next || !state.isValidTransition(next)) {
            return false;
        }
        LOG.info("{} goes from {} to {}.", clientId, state, next);
        untold.add(new StateChange(state, next));
        state = next;
        return true;
    }

    /** Tells the listener what it has not heard, unless another call is already at it. */
    public void tell() {
        for (StateChange change = next(true); change != null; change = next(false)) {
            KafkaStreams.StateListener current = listener;
            try {
                if (current != null) {
                    current.onChange(change.to(), change.from());
                }
            } catch (Throwable e) {
                LOG.error("The state listener of {} failed on the change to {}.", clientId, change.to(), e);
            }
            if (change.to().hasCompletedShutdown()) {
                ended.countDown();
            }
        }
    }

    private synchronized @Nullable StateChange next(boolean first) {
        if (first && teller != null) {
            return null;
        }
        StateChange change = untold.poll();
        teller = change == null ? null : Thread.currentThread();
        return change;
    }

    public boolean isInListener() {
        return Thread.currentThread().equals(teller);
    }

    /** Returns whether the instance has stopped and its listener knows. */
    public boolean awaitEnd(long timeoutMs) {
        try {
            return ended.await(timeoutMs, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
