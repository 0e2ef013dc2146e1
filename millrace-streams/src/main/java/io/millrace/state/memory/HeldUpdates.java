package io.millrace.state.memory;

import io.millrace.state.EmitListener;
import io.millrace.state.InputCursor;
import java.util.ArrayList;
import java.util.List;

/**
 * The updates that a caching store has not emitted yet. Used by the owner only, and emits outside the task's lock.
 * When the store exceeds its share of the cache, all of them are emitted.
 */
final class HeldUpdates {
    private static final int OVERHEAD_BYTES = 64;

    private final EmitListener listener;
    private final InputCursor input;
    private final TieredBackend backend;
    private List<PendingWrite> held = new ArrayList<>();
    private long bytes;
    private int pins;
    private boolean hasShare;
    private boolean emitting;

    HeldUpdates(EmitListener listener, InputCursor input, TieredBackend backend) {
        this.listener = listener;
        this.input = input;
        this.backend = backend;
    }

    /** Returns how much of the input this keeps on the heap. */
    int hold(PendingWrite change) {
        if (!hasShare) {
            hasShare = true;
            backend.cachingStores.incrementAndGet();
        }
        if (!change.isHeld()) {
            enlist(change);
        }
        change.remember(input);
        int size = OVERHEAD_BYTES + change.payloadBytes;
        bytes += size - change.heldBytes;
        change.heldBytes = size;
        return Entry.length(input.sourceRawKey())
                + Entry.length(input.sourceRawValue())
                + Entry.bytesOf(input.headers().toArray());
    }

    void pin(PendingWrite change) {
        if (change.isHeld() && !change.pinned) {
            change.pinned = true;
            pins++;
        }
    }

    boolean hasPins() {
        return pins > 0;
    }

    void drop(PendingWrite change) {
        if (change.pinned) {
            change.pinned = false;
            pins--;
        }
        bytes -= change.heldBytes;
        change.heldBytes = 0;
        // While it is being emitted, a change is in no list.
        if (change.heldSlot < held.size() && held.get(change.heldSlot) == change) {
            PendingWrite moved = held.remove(held.size() - 1);
            if (moved != change) {
                moved.heldSlot = change.heldSlot;
                held.set(moved.heldSlot, moved);
            }
        }
    }

    long bytes() {
        return bytes;
    }

    boolean isEmpty() {
        return held.isEmpty();
    }

    void emitIfFull() {
        if (bytes * backend.cachingStores.get() > backend.settings.cacheBytes()) {
            emit();
        }
    }

    /** What the listener writes to this store in turn is emitted afterwards, so that updates stay in order. */
    void emit() {
        if (emitting || held.isEmpty()) {
            return;
        }
        InputCursor resume = input.copy();
        emitting = true;
        try {
            while (!held.isEmpty()) {
                emitBatch();
            }
        } finally {
            emitting = false;
            input.moveTo(resume);
        }
    }

    void close() {
        if (hasShare) {
            hasShare = false;
            backend.cachingStores.decrementAndGet();
        }
        held = new ArrayList<>();
    }

    private void emitBatch() {
        List<PendingWrite> batch = held;
        held = new ArrayList<>(batch.size());
        RadixSort.byLastWrite(batch);
        int next = 0;
        try {
            while (next < batch.size()) {
                emit(Prefetch.change(batch, next++));
            }
        } finally {
            // If the listener has thrown, the rest is still owed.
            for (; next < batch.size(); next++) {
                if (batch.get(next).isHeld()) {
                    enlist(batch.get(next));
                }
            }
        }
    }

    private void emit(PendingWrite change) {
        if (!change.isHeld()) {
            return;
        }
        drop(change);
        Entry previous = change.emitted;
        Entry current = change.entry.copy();
        change.emitted = current.value == null ? null : current;
        if (previous != null || current.value != null) {
            change.recall(input);
            listener.emit(current, previous);
        }
    }

    private void enlist(PendingWrite change) {
        change.heldSlot = held.size();
        held.add(change);
    }
}
