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
    int hold(PendingWrite write) {
        if (!hasShare) {
            hasShare = true;
            backend.cachingStores.incrementAndGet();
        }
        if (!write.isHeld()) {
            enlist(write);
        }
        write.remember(input);
        int size = OVERHEAD_BYTES + write.payloadBytes;
        bytes += size - write.heldBytes;
        write.heldBytes = size;
        return Entry.length(input.sourceRawKey())
                + Entry.length(input.sourceRawValue())
                + Entry.bytesOf(input.headers().toArray());
    }

    void pin(PendingWrite write) {
        if (write.isHeld() && !write.pinned) {
            write.pinned = true;
            pins++;
        }
    }

    boolean hasPins() {
        return pins > 0;
    }

    void drop(PendingWrite write) {
        if (write.pinned) {
            write.pinned = false;
            pins--;
        }
        bytes -= write.heldBytes;
        write.heldBytes = 0;
        // While it is being emitted, a write is in no list.
        if (write.heldSlot < held.size() && held.get(write.heldSlot) == write) {
            PendingWrite moved = held.remove(held.size() - 1);
            if (moved != write) {
                moved.heldSlot = write.heldSlot;
                held.set(moved.heldSlot, moved);
            }
        }
    }

    /** Whether it must know the row that a write replaces. A deletion is emitted only if there was one. */
    boolean needsReplacedRow(boolean mayDeleteNothing) {
        return mayDeleteNothing || listener.usesPrevious();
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
                emit(Prefetch.write(batch, next++));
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

    private void emit(PendingWrite write) {
        if (!write.isHeld()) {
            return;
        }
        drop(write);
        Entry previous = listener.usesPrevious() ? write.lastEmitted() : write.emitted;
        Entry current = write.entry.copy();
        write.emitted = current.value == null ? null : current;
        if (previous != null || current.value != null) {
            write.recall(input);
            listener.emit(write.live == null ? current : new EmittedRow(current, write.live.shareable()), previous);
        }
    }

    private void enlist(PendingWrite write) {
        write.heldSlot = held.size();
        held.add(write);
    }
}
