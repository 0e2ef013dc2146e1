package io.millrace.state.memory;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;

/** The scans of a store's owner that are still snapshots, and so must hear of each write. */
final class OpenScans {
    /** Each write visits every one, and applications forget to close their iterators. */
    static final int MAX = 64;

    private final List<Scan> scans = new ArrayList<>();
    private long uses;

    void add(Scan scan) {
        if (scans.size() == MAX) {
            Scan leastUsed = Collections.min(scans, Comparator.comparingLong(each -> each.lastUse));
            leastUsed.endSnapshot();
            scans.remove(leastUsed);
        }
        noteUse(scan);
        scans.add(scan);
    }

    void noteUse(Scan scan) {
        scan.lastUse = ++uses;
    }

    void remove(Scan scan) {
        scans.remove(scan);
    }

    void beforeWrite(Entry entry) {
        for (int i = 0; i < scans.size(); i++) {
            scans.get(i).beforeWrite(entry);
        }
    }

    /** Has them read the disk as it is now, so that they need keep no more rows. The disk lacks only these writes. */
    void freeze(List<PendingWrite> notOnDisk, Supplier<FrozenRows> disk) {
        if (scans.stream().allMatch(Scan::isFrozen)) {
            return;
        }
        notOnDisk.stream().filter(write -> write.segment != null).forEach(write -> beforeWrite(write.entry));
        FrozenRows rows = disk.get();
        scans.forEach(scan -> scan.freeze(rows));
    }

    /** From here on they show later writes. */
    void clear() {
        scans.forEach(Scan::endSnapshot);
        scans.clear();
    }
}
