package io.millrace.state.tier;

import io.millrace.state.StoreClocks;
import io.millrace.state.TaskState;
import io.millrace.time.EventClock;
import io.millrace.time.Horizon;
import java.util.Collection;
import java.util.function.Consumer;

/** Reaches the clocks of a task's tables by their stores' names, under the task's lock. */
final class TableClocks implements StoreClocks {
    private final Collection<TableRows<?>> stores;
    private final Object lock;

    /** The collection is the task's own, and grows as stores are opened. */
    TableClocks(Collection<TableRows<?>> stores, Object lock) {
        this.stores = stores;
        this.lock = lock;
    }

    void limitRestored(String store, long timeMs) {
        withClock(store, clock -> {
            clock.judgeBy(Horizon.NONE);
            clock.limitTo(timeMs);
        });
    }

    @Override
    public void start(Horizon horizon) {
        synchronized (lock) {
            for (TableRows<?> store : stores) {
                store.table.current.clock.lift();
                store.table.current.clock.judgeBy(horizon);
            }
        }
    }

    @Override
    public void limit(String store, long timeMs) {
        withClock(store, clock -> clock.limitTo(timeMs));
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
        boolean found = false;
        synchronized (lock) {
            for (TableRows<?> rows : stores) {
                String name = rows.spec().name();
                if (name.startsWith(store)
                        && (name.equals(store) || name.equals(store + TaskState.REGISTERED_ROWS_SUFFIX))) {
                    action.accept(rows.table.current.clock);
                    found = true;
                }
            }
        }
        return found;
    }
}
