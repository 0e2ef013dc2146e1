package io.millrace.state.memory;

import io.millrace.state.StoreKind;

/** How much changelog a store would replay after a crash. What is only in a memtable counts, as a crash loses it. */
final class Tail {
    /** The bound, give or take a commit. */
    static final long MAX_BYTES = 8L << 20;
    /** The same for windows and sessions, many of which expire while they wait and are never written. */
    private static final long MAX_EXPIRING_BYTES = 64L << 20;

    /** The same in the middle of a restore, where most rows that were written now would soon be written again. */
    static final long MAX_RESTORING_BYTES = 256L << 20;
    /** A shorter tail is replayed in about the time that a flush takes. */
    static final long MIN_BYTES = 1L << 20;

    /** A store is calm, and can spare the time for an early write, if its tail is this many times its last commit. */
    private static final int CALM_COMMITS = 64;

    /** Counted for each changelog record beside its key and value, as replaying a record has a cost of its own. */
    private static final int RECORD_OVERHEAD_BYTES = 64;

    private final long maxBytes;
    private long bytes;
    private boolean calm;

    Tail(StoreKind kind) {
        maxBytes = kind == StoreKind.WINDOW || kind == StoreKind.SESSION ? MAX_EXPIRING_BYTES : MAX_BYTES;
    }

    static int replayBytes(int payloadBytes) {
        return RECORD_OVERHEAD_BYTES + payloadBytes;
    }

    void count(long replayBytes) {
        bytes += replayBytes;
    }

    void countCommit(long replayBytes) {
        count(replayBytes);
        calm = bytes >= Math.max(MIN_BYTES, CALM_COMMITS * replayBytes);
    }

    boolean isEmpty() {
        return bytes == 0;
    }

    boolean isCalm() {
        return calm;
    }

    boolean isTooLong(boolean midRestore) {
        return bytes >= (midRestore ? MAX_RESTORING_BYTES : maxBytes);
    }

    void clear() {
        bytes = 0;
        calm = false;
    }
}
