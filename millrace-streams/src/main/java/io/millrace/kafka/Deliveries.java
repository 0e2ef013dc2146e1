package io.millrace.kafka;

import io.millrace.task.Outbox;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.common.errors.InvalidPidMappingException;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.OutOfOrderSequenceException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TransactionAbortableException;
import org.apache.kafka.common.errors.TransactionAbortedException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.apache.kafka.streams.errors.ProductionExceptionHandler;
import org.apache.kafka.streams.errors.StreamsException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What has become of the records that a producer was given since it was opened or aborted. The producer reports on its
 * own thread, or on the sender's.
 */
final class Deliveries {
    private static final Logger LOG = LoggerFactory.getLogger(Deliveries.class);
    private static final List<Class<? extends Throwable>> FENCING = List.of(
            ProducerFencedException.class,
            InvalidProducerEpochException.class,
            InvalidTxnStateException.class,
            InvalidPidMappingException.class,
            OutOfOrderSequenceException.class,
            CommitFailedException.class);
    private static final List<Class<? extends Throwable>> REFUSALS = List.of(
            AuthenticationException.class,
            AuthorizationException.class,
            UnsupportedVersionException.class,
            FencedInstanceIdException.class,
            InvalidTopicException.class);

    /** Shared by all sends whose failure is fatal. */
    final Callback plain = (metadata, cause) -> {
        if (cause != null) {
            fail(sendFailure(metadata == null ? "(unknown)" : metadata.topic(), cause));
        }
    };
    /** Sent by the writer's thread, because a callback that waited for buffer space would never get it. No more than the sends in flight. */
    final Queue<ProducerRecord<byte[], byte[]>> deadLetters = new ConcurrentLinkedQueue<>();

    private final AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();
    private final Map<TopicPartition, ChangelogEnd> changelogs = new HashMap<>();
    private final boolean transactional;
    private @Nullable ChangelogEnd latest;

    /** The callback of all records for one changelog partition. */
    private final class ChangelogEnd implements Callback {
        final TopicPartition partition;
        // Written by the producer's thread, and read once a flush has waited for it.
        long first = -1;
        long end = -1;
        long records;

        ChangelogEnd(TopicPartition partition) {
            this.partition = partition;
        }

        @Override
        public void onCompletion(RecordMetadata metadata, @Nullable Exception cause) {
            if (cause != null) {
                fail(sendFailure(partition.topic(), cause));
            } else if (metadata.hasOffset()) {
                first = records++ == 0 ? metadata.offset() : first;
                end = Math.max(end, metadata.offset() + 1);
            }
        }
    }

    Deliveries(boolean transactional) {
        this.transactional = transactional;
    }

    @Nullable
    RuntimeException failure() {
        return failure.get();
    }

    /** Returns the first failure, which explains those after it. */
    RuntimeException fail(RuntimeException cause) {
        return Objects.requireNonNullElse(failure.compareAndExchange(null, cause), cause);
    }

    Callback ofChangelog(String topic, int partition) {
        if (latest == null
                || latest.partition.partition() != partition
                || !latest.partition.topic().equals(topic)) {
            latest = changelogs.computeIfAbsent(new TopicPartition(topic, partition), ChangelogEnd::new);
        }
        return latest;
    }

    Writer.@Nullable Stretch takeWritten(TopicPartition partition) {
        latest = null;
        ChangelogEnd written = changelogs.remove(partition);
        return written == null ? null : new Writer.Stretch(written.first, written.end, written.records);
    }

    Callback judgedBy(Outbox.SendFailureHandler handler, String topic) {
        return (metadata, cause) -> {
            if (cause != null && failure() == null) {
                try {
                    judge(handler, topic, cause);
                } catch (RuntimeException e) {
                    fail(e);
                }
            }
        };
    }

    private void judge(Outbox.SendFailureHandler handler, String topic, Exception cause) {
        // These say nothing about the record, so skipping it would only lose it.
        if (isAny(cause, FENCING) || isAny(cause, REFUSALS) || cause instanceof TransactionAbortedException) {
            fail(sendFailure(topic, cause));
            return;
        }
        ProductionExceptionHandler.Response response = handler.onFailure(cause);
        deadLetters.addAll(response.deadLetterQueueRecords());
        switch (response.result()) {
            case FAIL -> fail(refused(topic, cause));
            case RETRY -> fail(cause instanceof RetriableException ? unsent(topic, cause) : refused(topic, cause));
            case RESUME -> {
                if (transactional) {
                    fail(new StreamsException(
                            ("A record for topic %s was refused. The production exception handler chose to skip it, but Kafka cannot "
                                            + "commit a transaction in which a send has failed. Filter such records out before the sink.")
                                    .formatted(topic),
                            cause));
                } else {
                    LOG.warn(
                            "Skipped a record for topic {}, as the production exception handler chose: {}",
                            topic,
                            cause.toString());
                }
            }
        }
    }

    static RuntimeException sendFailure(String topic, Exception cause) {
        boolean passing = isPassing(cause) && !Futures.causedBy(cause, UnknownTopicOrPartitionException.class);
        return passing ? unsent(topic, cause) : refused(topic, cause);
    }

    static RuntimeException transactionFailure(RuntimeException cause) {
        if (isPassing(cause)
                || (!isAny(cause, REFUSALS) && Futures.causedBy(cause, TransactionAbortableException.class))) {
            return new RecoverableException(
                    RecoverableException.Kind.ABORTED,
                    "A transaction was fenced or timed out. If this recurs, raise producer.transaction.timeout.ms above the longest stall in processing.",
                    cause);
        }
        // A broker answers so when a commit meets its own abort of the transaction. The client gives only the text.
        if (String.valueOf(cause.getMessage()).startsWith("Unhandled error in EndTxnResponse")) {
            return new RecoverableException(
                    RecoverableException.Kind.ABORTED,
                    "The broker failed as it ended a transaction. Its log has the cause.",
                    new TimeoutException("The outcome of a transaction is unknown.", cause));
        }
        return new StreamsException(
                "Kafka refused a transaction. Check the producer's settings and its rights to the transactional id.",
                cause);
    }

    static StreamsException missingTopic(String topic, @Nullable Exception cause) {
        return new StreamsException(
                "The sink topic %s does not exist, or lacks the partition that was chosen. Create it, or correct its name, and start the application again."
                        .formatted(topic),
                cause == null ? new UnknownTopicOrPartitionException(topic) : cause);
    }

    private static boolean isPassing(Exception cause) {
        return !isAny(cause, REFUSALS) && (isAny(cause, FENCING) || Futures.causedBy(cause, RetriableException.class));
    }

    private static RecoverableException unsent(String topic, Exception cause) {
        return new RecoverableException(
                RecoverableException.Kind.ABORTED, "A record did not reach topic %s.".formatted(topic), cause);
    }

    private static StreamsException refused(String topic, Exception cause) {
        if (Futures.causedBy(cause, UnknownTopicOrPartitionException.class)) {
            return missingTopic(topic, cause);
        }
        String remedy = Futures.causedBy(cause, RecordTooLargeException.class)
                ? "Raise the topic's max.message.bytes and the producer's max.request.size, or write smaller records."
                : "Remove the cause and start the application again.";
        return new StreamsException(
                "A record could not be written to topic %s, so the offset of its input is not committed. %s Cause: %s"
                        .formatted(topic, remedy, cause),
                cause);
    }

    private static boolean isAny(Exception cause, List<Class<? extends Throwable>> types) {
        return types.stream().anyMatch(type -> Futures.causedBy(cause, type));
    }
}
