package io.millrace.simulation.cluster;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** One transaction. It is decided at once, but its markers reach the logs and the group one by one. */
final class Transaction {
    final long startedMs;
    final Set<Log> logs = new LinkedHashSet<>();
    final Set<Offsets> groups = new LinkedHashSet<>();
    private boolean committed;

    Transaction(long startedMs) {
        this.startedMs = startedMs;
    }

    boolean isCommitted() {
        return committed;
    }

    /** Returns the writes of its markers, which may be repeated. */
    List<Runnable> decide(boolean commit) {
        committed = commit;
        List<Runnable> markers = new ArrayList<>();
        logs.forEach(log -> markers.add(() -> log.mark(this)));
        for (Offsets group : groups) {
            group.decide(this);
            markers.add(() -> group.mark(this));
        }
        return markers;
    }
}
