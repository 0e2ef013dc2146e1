package io.millrace.time;

import java.util.Collection;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** What event time needs of a running task. */
public interface TimedTask {
    /**
     * A store whose rows expire by event time.
     *
     * @param user the first node that uses it
     */
    record Store(String name, String user, boolean onHeap) {}

    Collection<String> nodeNames();

    List<Store> expiringStores();

    StoreClocks storeClocks();

    /** By how much writes and deletions have changed the stores that live on the heap alone. */
    long unspillableBytes();

    /** Whether no cache can be holding an update. */
    boolean isSealed();

    void emitCached();

    void runBetweenRecords(String node, long timeMs, Runnable action);

    /** Shows a clock as metrics of a node. Any thread may call the suppliers. */
    void show(String node, LongSupplier nowMs, LongSupplier highestMs, Supplier<String> heldBy);
}
