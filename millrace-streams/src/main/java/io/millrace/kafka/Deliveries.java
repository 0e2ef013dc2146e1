package io.millrace.kafka;

import io.millrace.task.Outbox;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.streams.errors.ProductionExceptionHandler;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What has become of the records that a producer was given since it was opened or aborted. The producer reports a
 * success on its own thread, and a failure there or on the thread that sends.
 */
final class Deliveries {
    private static final Logger LOG = LoggerFactory.getLogger(Deliveries.class);

    /** Shared by all sends whose failure is fatal. */
    final Callback plain = this::failOn;

    /** The same, for the records whose offsets matter. */
    final Callback tracked = (metadata, cause) -> {
        failOn(metadata, cause);
        track(metadata, cause);
    };

    /** Not sent by the callback, which could wait for buffer space for ever. No more than the sends in flight. */
    final Queue<ProducerRecord<byte[], byte[]>> deadLetters = new ConcurrentLinkedQueue<>();

    private final AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();
    private final AtomicInteger refusals = new AtomicInteger();
    private final boolean transactional;
    private final KeptRecords kept;

    // Written by the producer's thread, and read once a flush has waited for it.
    private final Map<TopicPartition, End> ends = new HashMap<>();
    private @Nullable End latest;

    private static final class End {
        final TopicPartition partition;
        long offset;

        End(TopicPartition partition) {
            this.partition = partition;
        }
    }

    Deliveries(boolean transactional, KeptRecords kept) {
        this.kept = kept;
        this.transactional = transactional;
    }

    @Nullable
    RuntimeException failure() {
        return failure.get();
    }

    /** How many records the handler has been asked about. */
    int refusals() {
        return refusals.get();
    }

    /** Returns the first failure, which explains those after it. */
    RuntimeException fail(RuntimeException cause) {
        return Objects.requireNonNullElse(failure.compareAndExchange(null, cause), cause);
    }

    private void failOn(@Nullable RecordMetadata metadata, @Nullable Exception cause) {
        if (cause != null) {
            fail(ProducerFailures.ofSend(metadata == null ? "(unknown)" : metadata.topic(), cause, transactional));
        }
    }

    // The records of a batch are reported in a row, so the map is seldom needed.
    private void track(RecordMetadata metadata, @Nullable Exception cause) {
        if (cause != null) {
            return;
        }
        End end = latest;
        if (end == null
                || end.partition.partition() != metadata.partition()
                || !end.partition.topic().equals(metadata.topic())) {
            end = ends.computeIfAbsent(new TopicPartition(metadata.topic(), metadata.partition()), End::new);
            latest = end;
        }
        end.offset = Math.max(end.offset, metadata.offset() + 1);
    }

    Map<TopicPartition, Long> takeEnds() {
        Map<TopicPartition, Long> taken = new HashMap<>();
        ends.forEach((partition, end) -> taken.put(partition, end.offset));
        ends.clear();
        latest = null;
        return taken;
    }

    Callback dispensable(Consumer<Exception> onRefusal) {
        return (metadata, cause) -> {
            if (cause != null
                    && ProducerFailures.ofSend(metadata.topic(), cause, transactional)
                            instanceof WriteRefusedException) {
                onRefusal.accept(cause);
            } else {
                tracked.onCompletion(metadata, cause);
            }
        };
    }

    /** May wait until earlier sends have ended. */
    Callback judgedBy(Outbox.SendFailureHandler handler, ProducerRecord<byte[], byte[]> record, boolean tracks) {
        return kept.keep(record, (metadata, cause) -> {
            if (tracks) {
                track(metadata, cause);
            }
            // In a transaction the first failure fails all later records too, through no fault of theirs.
            if (cause != null && failure() == null) {
                try {
                    judge(handler, record, cause);
                } catch (RuntimeException e) {
                    fail(e);
                }
            }
        });
    }

    private void judge(Outbox.SendFailureHandler handler, ProducerRecord<byte[], byte[]> record, Exception cause) {
        String topic = record.topic();
        if (!ProducerFailures.concernsRecord(cause, transactional)) {
            fail(ProducerFailures.ofSend(topic, cause, transactional));
            return;
        }
        ProductionExceptionHandler.Response response = handler.onFailure(record, cause);
        deadLetters.addAll(response.deadLetterQueueRecords());
        refusals.incrementAndGet();
        switch (response.result()) {
            case FAIL -> fail(ProducerFailures.refused(topic, cause));
            case RETRY ->
                fail(
                        cause instanceof RetriableException
                                ? ProducerFailures.unsent(topic, cause, transactional)
                                : ProducerFailures.refused(topic, cause));
            case RESUME -> {
                LOG.warn(
                        "Skipped a record for topic {}, as the production exception handler chose: {}",
                        topic,
                        cause.toString());
                // Kafka cannot commit a transaction in which a send has failed, so it is sent again without the record.
                if (transactional) {
                    fail(ProducerFailures.unsent(topic, cause, true));
                }
            }
        }
    }
}
