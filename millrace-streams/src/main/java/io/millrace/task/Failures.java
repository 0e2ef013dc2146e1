package io.millrace.task;

import io.millrace.state.InputCursor;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TopologyConfig;
import org.apache.kafka.streams.errors.DefaultProductionExceptionHandler;
import org.apache.kafka.streams.errors.DeserializationExceptionHandler;
import org.apache.kafka.streams.errors.LogAndContinueExceptionHandler;
import org.apache.kafka.streams.errors.LogAndFailExceptionHandler;
import org.apache.kafka.streams.errors.LogAndFailProcessingExceptionHandler;
import org.apache.kafka.streams.errors.ProcessingExceptionHandler;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.errors.ProductionExceptionHandler;
import org.apache.kafka.streams.errors.ProductionExceptionHandler.SerializationExceptionOrigin;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.errors.TaskCorruptedException;
import org.apache.kafka.streams.errors.TaskMigratedException;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** Puts a task's failures to the application's handlers. Each method returns only if the record is to be skipped. */
final class Failures {
    private final Task owner;
    private final TaskId task;
    private final InputCursor input;
    private final DropLog drops;
    private final Outbox outbox;
    private final DeserializationExceptionHandler deserialization;
    private final ProcessingExceptionHandler processing;
    private final ProductionExceptionHandler production;
    private final boolean sendFailuresAreFatal;

    /** Whether a processor of the application has started. Parents start first, so it may be above any node that starts later. */
    boolean mayBeCaught;

    Failures(Task owner, TopologyConfig.TaskConfig handlers, Outbox outbox) {
        TaskStores stores = owner.stores;
        this.owner = owner;
        StreamsConfig config = stores.environment.config();
        this.task = stores.id;
        this.input = stores.input;
        this.drops = stores.drops;
        this.outbox = outbox;
        this.deserialization = handlers.deserializationExceptionHandler;
        this.processing = handlesProcessing(task, config)
                ? handlers.processingExceptionHandler
                : new LogAndFailProcessingExceptionHandler();
        this.production = config.productionExceptionHandler();
        this.sendFailuresAreFatal = production.getClass() == DefaultProductionExceptionHandler.class
                && config.getString(StreamsConfig.ERRORS_DEAD_LETTER_QUEUE_TOPIC_NAME_CONFIG) == null;
    }

    /** Whether a handler, or the topic for late records, may want the source bytes of a record that was read without trouble. */
    boolean readSourceBytes() {
        return owner.lateRecords.areKept() || !sendFailuresAreFatal || mayBeSkipped();
    }

    /** Whether the handler of failures in processing may let the task go on. */
    boolean mayBeSkipped() {
        return processing.getClass() != LogAndFailProcessingExceptionHandler.class;
    }

    /** Whether the handler of records that cannot be deserialized is the application's own, and so may read their bytes. */
    boolean readBadRecords() {
        return deserialization.getClass() != LogAndFailExceptionHandler.class
                && deserialization.getClass() != LogAndContinueExceptionHandler.class;
    }

    @SuppressWarnings("deprecation")
    private static boolean handlesProcessing(TaskId task, StreamsConfig config) {
        return !task.equals(TaskEnvironment.GLOBAL_TASK)
                || config.getBoolean(StreamsConfig.PROCESSING_EXCEPTION_HANDLER_GLOBAL_ENABLED_CONFIG);
    }

    /** Settles a node's serializer or deserializer, and names the node if the default that it needs is missing. */
    static <T> T settle(String part, String role, String node, Supplier<T> choice) {
        try {
            return choice.get();
        } catch (ConfigException | StreamsException e) {
            throw new StreamsException(
                    "Cannot set up the %s serde of %s node %s. Give the node a %s serde, or set default.%s.serde."
                            .formatted(part, role, node, part, part),
                    e);
        }
    }

    void inDeserialization(String node, ConsumerRecord<byte[], byte[]> record, Exception cause) {
        DeserializationExceptionHandler.Response response =
                ask("deserialization", () -> deserialization.handleError(context(node), record, cause));
        sendDeadLetters(response.deadLetterQueueRecords());
        if (response.result() == DeserializationExceptionHandler.Result.FAIL) {
            throw new StreamsException(
                    ("The record at topic %s, partition %d, offset %d cannot be deserialized. Check the serdes of source %s, "
                                    + "or set deserialization.exception.handler to %s to skip such records.")
                            .formatted(
                                    record.topic(),
                                    record.partition(),
                                    record.offset(),
                                    node,
                                    LogAndContinueExceptionHandler.class.getName()),
                    cause,
                    task);
        }
        drops.dropped(node, "it cannot be deserialized");
    }

    /** The record is null in a punctuation. */
    void inProcessing(String node, @Nullable Record<?, ?> record, Exception cause) {
        if (cause instanceof HandledFailure verdict) {
            throw verdict;
        }
        // Skipping the record would not mend these, and might lose it.
        if (cause instanceof TaskMigratedException
                || cause instanceof TaskCorruptedException
                || cause instanceof ProcessorStateException) {
            throw new HandledFailure((StreamsException) cause);
        }
        ProcessingExceptionHandler.Response response;
        try {
            response = ask("processing", () -> processing.handleError(context(node), record, cause));
            sendDeadLetters(response.deadLetterQueueRecords());
        } catch (StreamsException e) {
            throw new HandledFailure(e);
        }
        if (response.result() == ProcessingExceptionHandler.Result.FAIL) {
            String message = record == null
                    ? "A punctuator of processor '%s' failed in task %s.".formatted(node, task)
                    : "Processing a record failed. taskId=%s, processor=%s, topic=%s, partition=%d, offset=%d"
                            .formatted(task, node, input.topic(), input.partition(), input.offset());
            if (record != null && cause instanceof ClassCastException) {
                String advice = castAdvice(node, record);
                throw new HandledFailure(
                        new StreamsException(message + ". " + advice, new StreamsException(advice, cause), task));
            }
            throw new HandledFailure(new StreamsException(message, cause, task));
        }
        drops.dropped(node, "its processing failed");
    }

    private static String castAdvice(String node, Record<?, ?> record) {
        return ("ClassCastException invoking processor: %s. It was given a key of type %s and a value of type %s. "
                        + "Check that the Serdes upstream, or default.key.serde and default.value.serde, make the types that it expects.")
                .formatted(node, typeOf(record.key()), typeOf(record.value()));
    }

    static String typeOf(@Nullable Object data) {
        return data == null ? "unknown (it is null)" : data.getClass().getName();
    }

    void inSerialization(
            String node, ProducerRecord<?, ?> record, SerializationExceptionOrigin origin, Exception cause) {
        ProductionExceptionHandler.Response response =
                ask("production", () -> production.handleSerializationError(context(node), record, cause, origin));
        sendDeadLetters(response.deadLetterQueueRecords());
        if (response.result() != ProductionExceptionHandler.Result.RESUME) {
            throw new StreamsException(
                    "Sink %s cannot serialize a record's %s for topic %s. Check its serde, or set production.exception.handler to skip such records."
                            .formatted(node, origin.name().toLowerCase(Locale.ROOT), record.topic()),
                    cause,
                    task);
        }
        drops.dropped(node, "it cannot be serialized");
    }

    /** Null where no handler would do anything but fail, so that by default a send keeps nothing of its record. */
    Outbox.@Nullable SendFailureHandler forSend(String node) {
        if (sendFailuresAreFatal) {
            return null;
        }
        // The source's bytes are let go: they would be held for as long as the send takes.
        InputCursor origin = new InputCursor();
        origin.moveTo(input.topic(), input.partition(), input.offset(), null, null);
        origin.carry(input.timestamp(), input.headers());
        FailureContext context = new FailureContext(node, origin, owner);
        return (record, cause) -> ask("production", () -> production.handleError(context, record, cause));
    }

    /**
     * The same for all that a sink writes until the source record changes. It takes the timestamp and headers from the
     * refused record, so that a step which sends millions keeps none of them.
     */
    Outbox.@Nullable SendFailureHandler forSink(String node, Outbox.@Nullable SendFailureHandler last) {
        if (sendFailuresAreFatal) {
            return null;
        }
        return last instanceof SinkHandler known && known.isCurrent() ? last : new SinkHandler(node);
    }

    private final class SinkHandler implements Outbox.SendFailureHandler {
        private final String node;
        private final @Nullable String topic = input.topic();
        private final int partition = input.partition();
        private final long offset = input.offset();

        SinkHandler(String node) {
            this.node = node;
        }

        boolean isCurrent() {
            return offset == input.offset() && partition == input.partition() && Objects.equals(topic, input.topic());
        }

        @Override
        public ProductionExceptionHandler.Response onFailure(ProducerRecord<byte[], byte[]> record, Exception cause) {
            InputCursor origin = new InputCursor();
            origin.moveTo(topic, partition, offset, null, null);
            origin.carry(Objects.requireNonNull(record.timestamp()), new RecordHeaders(record.headers()));
            FailureContext context = new FailureContext(node, origin, owner);
            return ask("production", () -> production.handleError(context, record, cause));
        }
    }

    private FailureContext context(String node) {
        return new FailureContext(node, input.copy(), owner);
    }

    private <T> T ask(String kind, Supplier<T> handler) {
        try {
            return Objects.requireNonNull(handler.get(), "The " + kind + " exception handler returned null.");
        } catch (Exception e) {
            throw new StreamsException("The " + kind + " exception handler itself failed.", e, task);
        }
    }

    private void sendDeadLetters(List<ProducerRecord<byte[], byte[]>> records) {
        // Every instance reads a global store's topic, so each would send the same dead letters.
        if (!task.equals(TaskEnvironment.GLOBAL_TASK)) {
            records.forEach(record -> outbox.send(record, null));
        }
    }
}
