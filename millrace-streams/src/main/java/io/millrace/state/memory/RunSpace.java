package io.millrace.state.memory;

import java.util.ArrayDeque;
import java.util.Deque;

/**
 * The heap that the process's {@linkplain BulkRestore restores in bulk} share, as part of the heap budget. Runs that are
 * being filled may take a quarter of the budget, and those that are being written an eighth. Each may go over by a run.
 * Longer runs would make fewer tables, but the collector grows the heap to about three times what is in use.
 *
 * <p>Chunks are used again, as they live just long enough for the collector to copy them.
 */
final class RunSpace {
    /** Too small for any collector to treat it as a huge object. */
    static final int CHUNK_BYTES = 128 << 10;

    /** Bounds what a crash loses, and how long the last run holds up its task. */
    private static final long MAX_RUN_BYTES = 64L << 20;

    private static final int FILLING_DIVISOR = 4;
    private static final int WRITING_DIVISOR = 8;

    private static final Deque<byte[]> FREE = new ArrayDeque<>();
    private static int users;
    private static long fillingBytes;
    private static long writingBytes;
    private static long reportedBytes;

    private RunSpace() {}

    static synchronized void join() {
        users++;
    }

    static synchronized void leave() {
        users--;
        FREE.clear();
        report();
    }

    static synchronized int users() {
        return users;
    }

    static synchronized byte[] takeChunk() {
        return FREE.isEmpty() ? new byte[CHUNK_BYTES] : FREE.pop();
    }

    static synchronized void countFilling(long bytes) {
        fillingBytes += bytes;
        report();
    }

    /** A run goes on past its share while others leave room, so the stores come to take turns, with longer runs. */
    static synchronized boolean isFull(long runBytes, long budgetBytes) {
        long limitBytes = budgetBytes / FILLING_DIVISOR;
        return runBytes >= MAX_RUN_BYTES || (fillingBytes >= limitBytes && runBytes * users >= limitBytes);
    }

    /** Returns whether the disk has fallen behind, so that the caller must wait for this write. */
    static synchronized boolean beginWriting(PackedRun run, long budgetBytes) {
        boolean behind = writingBytes > 0 && writingBytes + run.heapBytes() > budgetBytes / WRITING_DIVISOR;
        fillingBytes -= run.heapBytes();
        writingBytes += run.heapBytes();
        return behind;
    }

    static synchronized void endWriting(PackedRun run) {
        writingBytes -= run.heapBytes();
        run.chunks().forEach(FREE::push);
        report();
    }

    private static void report() {
        long bytes = fillingBytes + writingBytes + (long) FREE.size() * CHUNK_BYTES;
        TaskMemory.countShared(bytes - reportedBytes);
        reportedBytes = bytes;
    }
}
