package io.millrace.state.memory;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The scans of a store's owner that are still snapshots, and so must hear of each write. */
final class OpenScans {
    /** Each write visits every one, and applications forget to close their iterators. */
    static final int MAX = 64;

    /** Held weakly, so that an iterator that was dropped without being closed takes its page with it. */
    private final List<WeakReference<Scan>> scans = new ArrayList<>();

    private long uses;

    void add(Scan scan) {
        if (scans.size() == MAX) {
            scans.removeIf(each -> each.refersTo(null));
        }
        if (scans.size() == MAX) {
            reachable().min(Comparator.comparingLong(each -> each.lastUse)).ifPresent(leastUsed -> {
                leastUsed.endSnapshot();
                remove(leastUsed);
            });
        }
        noteUse(scan);
        scans.add(new WeakReference<>(scan));
    }

    void noteUse(Scan scan) {
        scan.lastUse = ++uses;
    }

    void remove(Scan scan) {
        for (int i = scans.size() - 1; i >= 0; i--) {
            if (scans.get(i).refersTo(scan) || scans.get(i).refersTo(null)) {
                scans.remove(i);
            }
        }
    }

    /** Whether a scan has yet to give the row at this address. */
    boolean needRowAt(Entry address) {
        return !scans.isEmpty() && reachable().anyMatch(scan -> scan.needsRowAt(address));
    }

    void beforeWrite(Entry entry) {
        for (int i = 0; i < scans.size(); i++) {
            Scan scan = scans.get(i).get();
            if (scan != null) {
                scan.beforeWrite(entry);
            }
        }
    }

    /** Has them read the disk as it is now, so that they need keep no more rows. The disk lacks only these writes. */
    void freeze(List<PendingWrite> notOnDisk, Supplier<FrozenRows> disk) {
        if (reachable().allMatch(Scan::isFrozen)) {
            return;
        }
        notOnDisk.stream().filter(write -> write.segment != null).forEach(write -> beforeWrite(write.entry));
        FrozenRows rows = disk.get();
        reachable().forEach(scan -> scan.freeze(rows));
    }

    /** From here on they show later writes. */
    void clear() {
        reachable().forEach(Scan::endSnapshot);
        scans.clear();
    }

    private Stream<Scan> reachable() {
        return scans.stream().map(WeakReference::get).filter(Objects::nonNull);
    }
}
