package io.millrace.state.memory;

import io.millrace.state.StoreKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** Picks those of a store's changes that its changelog needs, and orders them. Used under the task's lock. */
final class Sealer {
    private final RowLayout layout;
    private final boolean logged;

    /** A row that came and went unlogged. Its deletion is logged after all if a restored clock would miss its time. */
    private @Nullable PendingWrite unloggedAtClock;

    private boolean latestFirst;

    Sealer(RowLayout layout, boolean logged) {
        this.layout = layout;
        this.logged = logged;
    }

    /** Otherwise, and among rows of one time, the least recently written come first. */
    void putLatestFirst() {
        latestFirst = true;
    }

    void noteUnloggedAtClock(PendingWrite change) {
        unloggedAtClock = change;
    }

    /** Takes the store's clock, and the time before which its rows have expired. */
    List<PendingWrite> seal(List<PendingWrite> changes, long nowMs, long oldestMs) {
        List<PendingWrite> sealed = new ArrayList<>(logged ? changes.size() : 0);
        boolean anyUnstored = false;
        for (int i = 0; i < changes.size(); i++) {
            PendingWrite change = Prefetch.change(changes, i);
            anyUnstored |= change.segment == null;
            // A versioned store logs what it was asked to put, and not the rows that this moved.
            if (logged && change.unsealed && (layout.kind != StoreKind.VERSIONED || change.segment == null)) {
                sealed.add(change);
                change.inLog = change.entry.value != null;
            }
            change.unsealed = false;
        }
        if (logged
                && layout.kind != StoreKind.VERSIONED
                && unloggedAtClock != null
                && unloggedAtClock.entry.time == nowMs
                && sealed.stream().noneMatch(change -> change.entry.time == nowMs)) {
            sealed.add(unloggedAtClock);
        }
        unloggedAtClock = null;
        RadixSort.byLastWrite(sealed);
        if (latestFirst) {
            RadixSort.byFallingTime(sealed);
        }
        return anyUnstored && (layout.kind == StoreKind.WINDOW || layout.kind == StoreKind.SESSION)
                ? withoutOvertakenDeletes(sealed, oldestMs)
                : sealed;
    }

    /** Writes to an expired row share no entry. Since deletions are sent last, an earlier one would overtake a put. */
    private List<PendingWrite> withoutOvertakenDeletes(List<PendingWrite> sealed, long oldestMs) {
        Map<Bytes, PendingWrite> lastPuts = new HashMap<>();
        for (PendingWrite change : sealed) {
            if (change.segment == null && change.entry.value != null) {
                lastPuts.put(Bytes.wrap(layout.changelogKey(change.entry)), change);
            }
        }
        sealed.removeIf(change -> change.entry.value == null
                && change.entry.time < oldestMs
                && lastPuts.getOrDefault(Bytes.wrap(layout.changelogKey(change.entry)), change).lastWrite
                        > change.lastWrite);
        return sealed;
    }
}
