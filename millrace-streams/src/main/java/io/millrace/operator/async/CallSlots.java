package io.millrace.operator.async;

import java.util.ArrayList;
import java.util.List;

/**
 * The calls that one operator may have in flight in the whole instance. Safe for any thread.
 *
 * <p>One task may take all slots. But each task that has had to wait has a claim on what it lacks of an equal share,
 * ahead of those that ask later, so a task with a backlog starves no other.
 */
final class CallSlots {
    private final int capacity;
    private final List<Account> waiting = new ArrayList<>();
    private int accounts;
    private int free;

    CallSlots(int capacity) {
        this.capacity = capacity;
        this.free = capacity;
    }

    synchronized Account open(Runnable waker) {
        accounts++;
        return new Account(waker);
    }

    private void offerFree() {
        for (int i = 0; i < waiting.size() && free > 0; i++) {
            Account account = waiting.get(i);
            if (account.refused) {
                account.refused = false;
                account.waker.run();
            }
        }
    }

    /** One task's slots. */
    final class Account {
        private final Runnable waker;
        private int taken;
        private volatile boolean refused;

        private Account(Runnable waker) {
            this.waker = waker;
        }

        /** Whether asking again is useless until the task is woken. */
        boolean isRefused() {
            return refused;
        }

        /** A task that is refused keeps its claim until it has taken a slot. */
        boolean take() {
            synchronized (CallSlots.this) {
                int place = 0;
                int claimed = 0;
                for (; place < waiting.size() && !equals(waiting.get(place)); place++) {
                    claimed += Math.max(1, capacity / accounts - waiting.get(place).taken);
                }
                boolean waited = place < waiting.size();
                refused = free <= claimed;
                if (refused) {
                    if (!waited) {
                        waiting.add(this);
                    }
                    return false;
                }
                free--;
                taken++;
                if (waited) {
                    waiting.remove(place);
                    offerFree();
                }
                return true;
            }
        }

        void release() {
            synchronized (CallSlots.this) {
                free++;
                taken--;
                offerFree();
            }
        }

        /** Calls that the task leaves behind no longer count: some may never return. */
        void close() {
            synchronized (CallSlots.this) {
                free += taken;
                accounts--;
                waiting.remove(this);
                offerFree();
            }
        }
    }
}
