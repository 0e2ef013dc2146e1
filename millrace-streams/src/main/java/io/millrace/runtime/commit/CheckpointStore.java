package io.millrace.runtime.commit;

import io.millrace.checkpoint.ResumePoint;
import io.millrace.checkpoint.TaskCheckpoint;
import io.millrace.checkpoint.TaskProgress;
import io.millrace.kafka.ClusterAdmin;
import io.millrace.kafka.Futures;
import io.millrace.kafka.LogReader;
import io.millrace.plan.InternalTopic;
import io.millrace.plan.Plan;
import io.millrace.time.Horizon;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Where an application keeps its tasks' checkpoints: in a compacted topic of one partition, or, if it may not have that
 * topic, in the metadata of its offsets. Safe for any thread, but no processing thread reads here outside a rebalance.
 */
public final class CheckpointStore implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(CheckpointStore.class);

    /** Brokers never compact the newest segment, and a start may have to read all of it. */
    private static final int SEGMENT_BYTES = 8 << 20;

    private static final long READ_TIMEOUT_MS = 30_000;

    private final Plan plan;
    private final ClusterAdmin admin;
    private final TopicPartition partition;
    private final CheckpointLog log;

    private final LongSupplier clock;
    private final AtomicBoolean refused = new AtomicBoolean();
    private volatile boolean exists;

    public CheckpointStore(Plan plan, ClusterAdmin admin, LogReader reader, LongSupplier clock) {
        this.plan = plan;
        this.admin = admin;
        this.partition = new TopicPartition(plan.checkpointTopic(), 0);
        this.log = new CheckpointLog(partition, reader);

        this.clock = clock;
    }

    public TopicPartition partition() {
        return partition;
    }

    /** Whether checkpoints go to the topic. Settled by the first {@link #lookUpEnd} after the topic has been created. */
    public boolean usesTopic() {
        return exists && !refused.get();
    }

    public boolean isRefused() {
        return refused.get();
    }

    /** Creates the topic if it is needed and missing. Returns whether it is to be expected. */
    public CompletableFuture<Boolean> createTopic() {
        if (!plan.keepsCheckpoints() || exists || refused.get()) {
            return CompletableFuture.completedFuture(false);
        }
        Map<String, String> usual = new HashMap<>(plan.repartitionConfig());
        usual.put(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT);
        usual.remove(TopicConfig.RETENTION_MS_CONFIG);
        Map<String, String> small = new HashMap<>(usual);
        small.put(TopicConfig.SEGMENT_BYTES_CONFIG, Integer.toString(SEGMENT_BYTES));
        return lookUpTopic()
                .thenCompose(found -> found || refused.get()
                        ? CompletableFuture.completedFuture(false)
                        : create(small)
                                // Hosted clusters set a least size for segments.
                                .exceptionallyCompose(failure -> Futures.causedBy(failure, RetriableException.class)
                                        ? CompletableFuture.failedFuture(failure)
                                        : create(usual))
                                .thenApply(created -> true)
                                .exceptionally(this::doWithoutTopic));
    }

    private CompletableFuture<Void> create(Map<String, String> config) {
        return admin.create(List.of(new InternalTopic(partition.topic(), 1, config)));
    }

    /** Whether the brokers know the topic, and this application may use it. */
    public CompletableFuture<Boolean> lookUpTopic() {
        if (exists || refused.get() || !plan.keepsCheckpoints()) {
            return CompletableFuture.completedFuture(usesTopic());
        }
        return admin.describe(List.of(partition.topic()))
                .thenApply(found -> {
                    if (!found.isEmpty()) {
                        exists = true;
                    }
                    return exists;
                })
                .exceptionally(this::doWithoutTopic);
    }

    /** The offset up to which {@link #tryRead} must read to find all that has been committed so far. */
    public CompletableFuture<Long> lookUpEnd(IsolationLevel isolation) {
        return lookUpTopic()
                .thenCompose(found -> found
                        ? admin.endOffsets(List.of(partition), isolation)
                                .thenApply(ends -> ends.getOrDefault(partition, 0L))
                        : CompletableFuture.completedFuture(0L));
    }

    /** The topic's last checkpoints of these inputs, or empty if they cannot all be known yet. Waits only briefly. */
    public Optional<Map<TopicPartition, TaskCheckpoint>> tryRead(Collection<TopicPartition> inputs, long end) {
        try {
            if (usesTopic() && !inputs.isEmpty() && !log.catchUp(inputs, end)) {
                return Optional.empty();
            }
        } catch (AuthorizationException e) {
            doWithoutTopic(e);
        }
        return Optional.of(known(inputs));
    }

    /** Those that have been read or written already, and may be out of date. */
    public Map<TopicPartition, TaskCheckpoint> known(Collection<TopicPartition> inputs) {
        return log.latestOf(inputs);
    }

    /** Waits for the last checkpoints of these inputs, wherever they are, but not for an open transaction. */
    public Committed read(Collection<TopicPartition> inputs) {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        Futures.await(admin.committedOffsets(inputs))
                .forEach((input, commit) -> commit.ifPresent(present -> offsets.put(input, present)));
        long end = Futures.await(lookUpEnd(IsolationLevel.READ_COMMITTED));
        for (long startMs = clock.getAsLong(); clock.getAsLong() - startMs < READ_TIMEOUT_MS; ) {
            Optional<Map<TopicPartition, TaskCheckpoint>> found = tryRead(inputs, end);
            if (found.isPresent()) {
                return new Committed(offsets, found.get(), presentMs());
            }
        }
        throw new TimeoutException("Could not read %s to the end.".formatted(partition));
    }

    /** What the group and the topic held for some inputs. */
    public record Committed(
            Map<TopicPartition, OffsetAndMetadata> offsets,
            Map<TopicPartition, TaskCheckpoint> checkpoints,
            long presentMs) {
        /** How far the task with these inputs has come. It may be running. */
        public TaskProgress progressOf(Collection<TopicPartition> inputs) {
            return ResumePoint.of(inputs, offsets, checkpoints, ResumePoint.Logs.LIVE, presentMs)
                    .progress();
        }

        public Optional<TaskCheckpoint> checkpointOf(TopicPartition input) {
            return Optional.ofNullable(ResumePoint.checkpointOf(input, offsets.get(input), checkpoints));
        }
    }

    /** A committed time beyond this is from the future. */
    public long presentMs() {
        return clock.getAsLong() + Horizon.SKEW_MS;
    }

    ProducerRecord<byte[], byte[]> recordOf(TaskCheckpoint checkpoint) {
        return new ProducerRecord<>(partition.topic(), partition.partition(), checkpoint.key(), checkpoint.encode());
    }

    /** Tells the other threads of this process of a commit, whose last checkpoint ends at this offset. */
    void committed(TaskCheckpoint checkpoint, long end) {
        log.add(end - 1, checkpoint);
    }

    /** Returns false, or throws if the failure is one that passes. */
    public boolean doWithoutTopic(Throwable failure) {
        RuntimeException cause = Futures.unwrap(failure);
        if (cause instanceof RetriableException || cause instanceof AuthenticationException) {
            throw cause;
        }
        if (!refused.getAndSet(true)) {
            LOG.warn(
                    "The application cannot use {}, so it keeps its checkpoints with its offsets, and loses them if those expire or"
                            + " are reset. Create that topic with one partition, cleanup.policy=compact and segment.bytes={}, and let the"
                            + " application read and write it. Cause: {}",
                    partition.topic(),
                    SEGMENT_BYTES,
                    cause.toString());
        }
        return false;
    }

    @Override
    public void close() {
        log.close();
    }
}
