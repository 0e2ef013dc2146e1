package io.millrace.kafka;

import io.millrace.support.Causes;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.ClusterAuthorizationException;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.InvalidPidMappingException;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.OutOfOrderSequenceException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.TransactionAbortableException;
import org.apache.kafka.common.errors.TransactionAbortedException;
import org.apache.kafka.common.errors.TransactionalIdAuthorizationException;
import org.apache.kafka.common.errors.UnknownServerException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.errors.UnsupportedCompressionTypeException;
import org.apache.kafka.common.errors.UnsupportedForMessageFormatException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.apache.kafka.streams.errors.StreamsException;
import org.jspecify.annotations.Nullable;

/** Says what a producer's exceptions mean. It goes by their types and those of their causes, never by their text. */
final class ProducerFailures {
    /** The producer's id, epoch or transaction is no longer valid. A new producer mends that. */
    private static final List<Class<? extends Throwable>> STALE_PRODUCER = List.of(
            ProducerFencedException.class,
            InvalidProducerEpochException.class,
            InvalidTxnStateException.class,
            InvalidPidMappingException.class,
            OutOfOrderSequenceException.class,
            TransactionAbortedException.class);

    private static final List<Class<? extends Throwable>> NO_TRANSACTIONS = List.of(
            TransactionalIdAuthorizationException.class,
            ClusterAuthorizationException.class,
            UnsupportedVersionException.class,
            UnsupportedForMessageFormatException.class);

    private static final List<Class<? extends Throwable>> REFUSALS = List.of(
            AuthenticationException.class,
            AuthorizationException.class,
            UnsupportedVersionException.class,
            FencedInstanceIdException.class,
            InvalidTopicException.class);

    private ProducerFailures() {}

    /** Whether the failure is about the record, so that the application's handler may choose to skip it. */
    static boolean concernsRecord(Exception cause, boolean transactional) {
        if (isAny(cause, STALE_PRODUCER) || isAny(cause, REFUSALS)) {
            return false;
        }
        // The transaction is sent again, so a broker's passing trouble costs no record.
        return !transactional || !(isPassing(cause) || isOfTransaction(cause) || concernsFormat(cause));
    }

    /** Whether the brokers take no such batch, whatever its records. */
    static boolean concernsFormat(Exception cause) {
        return isAny(
                cause, List.of(UnsupportedForMessageFormatException.class, UnsupportedCompressionTypeException.class));
    }

    static RuntimeException ofSend(String topic, Exception cause, boolean transactional) {
        if (transactional && (isAny(cause, NO_TRANSACTIONS) || isOfTransaction(cause))) {
            return ofTransaction(cause);
        }
        return isPassing(cause) ? unsent(topic, cause, transactional) : refused(topic, cause);
    }

    /** For a failure of any call that is about the transaction itself. */
    static RuntimeException ofTransaction(Exception cause) {
        if (isAny(cause, NO_TRANSACTIONS)) {
            return new TransactionsRefusedException(cause);
        }
        if (isAny(cause, REFUSALS) || cause instanceof InterruptException) {
            return new StreamsException(
                    "Kafka refused a commit. Check the application's login, and its rights to its group and topics.",
                    cause);
        }
        if (Futures.causedBy(cause, CommitFailedException.class)) {
            return new RecoverableException(
                    RecoverableException.Kind.REBALANCING, "The group has a new generation.", cause);
        }
        return isAny(cause, STALE_PRODUCER) || Futures.causedBy(cause, RetriableException.class)
                ? new RecoverableException(
                        RecoverableException.Kind.RETRY, "A transaction was fenced, or timed out.", cause)
                : new RecoverableException(RecoverableException.Kind.UNEXPLAINED, "A transaction failed.", cause);
    }

    /** A plain producer has forgotten the record, so only processing its input again brings it back. */
    static RecoverableException unsent(String topic, Exception cause, boolean transactional) {
        return new RecoverableException(
                transactional ? RecoverableException.Kind.RETRY : RecoverableException.Kind.ABORTED,
                "A record did not reach topic %s.".formatted(topic),
                cause);
    }

    static WriteRefusedException missingTopic(String topic, @Nullable Exception cause) {
        return new WriteRefusedException(
                topic,
                "The sink topic %s does not exist, or lacks the partition that was chosen. Create it, or correct its name, and start the application again."
                        .formatted(topic),
                cause == null ? new UnknownTopicOrPartitionException(topic) : cause);
    }

    static WriteRefusedException refused(String topic, Exception cause) {
        if (Futures.causedBy(cause, UnknownTopicOrPartitionException.class)) {
            return missingTopic(topic, cause);
        }
        // One forbidden topic fails all records of a transaction.
        String culprit = Causes.of(cause).stream()
                .flatMap(each -> each instanceof TopicAuthorizationException forbidden
                        ? forbidden.unauthorizedTopics().stream()
                        : Stream.empty())
                .findFirst()
                .orElse(topic);
        String remedy = Futures.causedBy(cause, RecordTooLargeException.class)
                ? "Raise the topic's max.message.bytes and the producer's max.request.size, or write smaller records."
                : "Remove the cause and start the application again.";
        return new WriteRefusedException(
                culprit,
                "A record could not be written to topic %s, so the offset of its input is not committed. %s Cause: %s"
                        .formatted(culprit, remedy, cause),
                cause);
    }

    private static boolean isPassing(Exception cause) {
        return !isAny(cause, REFUSALS)
                && !Futures.causedBy(cause, UnknownTopicOrPartitionException.class)
                && (isAny(cause, STALE_PRODUCER) || Futures.causedBy(cause, RetriableException.class));
    }

    /** The client wraps a broker's passing errors in this, but also the refusal of a record, which is then its cause. */
    private static boolean isOfTransaction(Exception cause) {
        Throwable root = Futures.rootOf(cause);
        return root instanceof TransactionAbortableException
                || root instanceof UnknownServerException
                || root.getClass() == KafkaException.class;
    }

    private static boolean isAny(Exception cause, List<Class<? extends Throwable>> types) {
        return types.stream().anyMatch(type -> Futures.causedBy(cause, type));
    }
}
