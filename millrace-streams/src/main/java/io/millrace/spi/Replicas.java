package io.millrace.spi;

import io.millrace.state.Rows;
import io.millrace.state.query.StoreSource.Role;
import io.millrace.state.typed.StoreFace;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.streams.processor.TaskId;
import org.jspecify.annotations.Nullable;

/** The copies of stores that one instance holds, as routed queries read them. */
public interface Replicas {
    /**
     * What was read from one copy.
     *
     * @param confirmed whether the copy is known to be the owner's
     * @param lag in offsets of its log; null if the brokers did not tell in time, and for a global store
     */
    record Reading<T>(
            T result,
            Role role,
            boolean confirmed,
            @Nullable Long lag) {}

    /** The names of all stores of the topology, in order. The other methods take only these. */
    Set<String> stores();

    /** Empty for a store of the application's own type. Each call builds the store, without opening it. */
    Optional<StoreFace<?, ?>> face(String store);

    /** Whether its keys are those of the records that reach it. A processor may put any key in any partition. */
    boolean isByRecordKey(String store);

    boolean isGlobal(String store);

    /** 0 until the group has assigned tasks. A global store counts as one partition. */
    int partitions(String store);

    /** The task that has a partition of a store that is not global. */
    TaskId task(String store, int partition);

    /** Reads the owner's copy, or a global store. It may wait for the brokers until the deadline. */
    <T> Reading<T> fromOwner(String store, int partition, long deadlineNanos, Function<Rows<?>, T> read);

    /**
     * Reads whatever copy is here, unless it is too far behind.
     *
     * @param maxLag null for {@code acceptable.recovery.lag}, and then a copy whose lag is unknown will do if it was
     *     within that when it last heard from the brokers
     */
    <T> Reading<T> fromAny(
            String store, int partition, @Nullable Long maxLag, long deadlineNanos, Function<Rows<?>, T> read);
}
