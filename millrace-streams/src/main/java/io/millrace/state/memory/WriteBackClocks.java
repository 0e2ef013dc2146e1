package io.millrace.state.memory;

import io.millrace.state.TaskState;
import io.millrace.time.EventClock;
import io.millrace.time.Horizon;
import io.millrace.time.StoreClocks;
import java.util.Collection;
import java.util.function.Consumer;

/** Reaches the clocks of a task's stores by their names, under the task's lock. */
final class WriteBackClocks implements StoreClocks {
    private final Collection<WriteBackRows<?>> stores;
    private final Object lock;

    /** The collection is the task's own, and grows as stores are opened. */
    WriteBackClocks(Collection<WriteBackRows<?>> stores, Object lock) {
        this.stores = stores;
        this.lock = lock;
    }

    /** Files that are ahead of the commit have missed that time was taken back. */
    void limitRestored(String store, long timeMs) {
        if (timeMs != EventClock.UNKNOWN) {
            takeBack(store, timeMs);
        }
        withClock(store, clock -> {
            clock.judgeBy(Horizon.NONE);
            clock.limitTo(timeMs);
        });
    }

    @Override
    public void start(Horizon horizon) {
        synchronized (lock) {
            for (WriteBackRows<?> view : stores) {
                view.store.progress.current.clock.lift();
                view.store.progress.current.clock.judgeBy(horizon);
            }
        }
    }

    @Override
    public void limit(String store, long timeMs) {
        withClock(store, clock -> clock.limitTo(timeMs));
    }

    @Override
    public void expire(String store, long timeMs) {
        withStore(store, found -> found.commits.expire(timeMs));
    }

    @Override
    public void takeBack(String store, long timeMs) {
        withStore(store, found -> found.commits.takeBack(timeMs));
    }

    @Override
    public boolean cover(String store) {
        return withClock(store, clock -> {});
    }

    @Override
    public EventClock of(String store) {
        EventClock copy = new EventClock();
        withClock(store, clock -> {
            copy.advanceTo(clock.nowMs());
            copy.recall(clock.highestMs());
        });
        return copy;
    }

    /** Returns whether there is such a store. */
    private boolean withClock(String store, Consumer<EventClock> action) {
        return withStore(store, found -> action.accept(found.progress.current.clock));
    }

    private boolean withStore(String store, Consumer<WriteBackStore> action) {
        boolean found = false;
        synchronized (lock) {
            for (WriteBackRows<?> rows : stores) {
                String name = rows.spec().name();
                if (name.startsWith(store)
                        && (name.equals(store) || name.equals(store + TaskState.REGISTERED_ROWS_SUFFIX))) {
                    action.accept(rows.store);
                    found = true;
                }
            }
        }
        return found;
    }
}
