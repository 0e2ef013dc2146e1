package io.millrace.kafka;

import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.streams.ClientInstanceIds;

/** Opens the connections of one application instance. Safe for any thread. */
public interface Clients extends AutoCloseable {
    ClusterAdmin admin();

    InputBudget inputBudget();

    /**
     * If the process's id outlasts it, the member is static: it takes the place of an earlier one with that id and thread
     * number, whose calls then throw {@code FencedInstanceIdException}. It still leaves the group as it closes.
     */
    GroupReader groupReader(String thread, int threadNumber, GroupMember member);

    LogReader restoreReader(String thread);

    LogReader globalReader();

    /** Reads the former settings of changelogs, and their expired records. Its polls are small, as tasks run meanwhile. */
    LogReader upkeepReader();

    /** Writes them, outside any transaction. */
    Writer upkeepWriter();

    /** Reads the topic of checkpoints, from its start if it is asked for an offset that is gone. */
    LogReader checkpointReader();

    Writer writer(String thread, WriteProfile profile);

    /** Its transactional id is that of every earlier thread of this process with this number. */
    TransactionalWriter transactionalWriter(String thread, int threadNumber, WriteProfile profile);

    /** Aborts the open transactions of this process's threads with these numbers. It takes the rights and brokers that a transaction takes. */
    CompletableFuture<Void> fence(Collection<Integer> threadNumbers, int timeoutMs);

    /** Removes this process's threads with these numbers from the group, if they are in it under ids that Millrace chose. */
    CompletableFuture<Void> evict(Collection<Integer> threadNumbers);

    /** The members and transactions of readers and writers that are opened from now on are named after this id. */
    void rename(UUID processId);

    /** Members that are opened from now on get no name from Millrace. */
    void giveUpStaticMembership();

    /** The metrics of all clients that are open. */
    Map<MetricName, Metric> metrics();

    /** The ids under which the open clients push their metrics. */
    ClientInstanceIds instanceIds(Duration timeout);

    /** Makes calls fail that are waiting for the cluster, so that their threads can end. */
    void abandon();

    @Override
    void close();
}
