package io.millrace.conformance.interpreter;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.DeserializationExceptionHandler;
import org.apache.kafka.streams.errors.ErrorHandlerContext;
import org.apache.kafka.streams.errors.ProcessingExceptionHandler;
import org.apache.kafka.streams.errors.ProductionExceptionHandler;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** Handles all three kinds of error by writing down what it was told, sending a dead letter, and going on. */
public final class ObservingHandler
        implements DeserializationExceptionHandler, ProcessingExceptionHandler, ProductionExceptionHandler {
    private @Nullable Journal journal;
    private @Nullable String deadLetterTopic;

    @Override
    public void configure(Map<String, ?> configs) {
        journal = Journal.in(configs);
        deadLetterTopic = (String) configs.get(StreamsConfig.ERRORS_DEAD_LETTER_QUEUE_TOPIC_NAME_CONFIG);
    }

    @Override
    public DeserializationExceptionHandler.Response handleError(
            ErrorHandlerContext context, ConsumerRecord<byte[], byte[]> record, Exception failure) {
        return DeserializationExceptionHandler.Response.resume(observe(
                "deserializing " + Text.exactly(context.sourceRawKey()) + " : "
                        + Text.exactly(context.sourceRawValue()),
                context,
                failure));
    }

    @Override
    public ProcessingExceptionHandler.Response handleError(
            ErrorHandlerContext context, @Nullable Record<?, ?> record, Exception failure) {
        // The value is left out: below a table it is of a type that belongs to the engine.
        String what =
                record == null ? "punctuating" : "processing " + Text.of(record.key()) + " @" + record.timestamp();
        return ProcessingExceptionHandler.Response.resume(observe(what, context, failure));
    }

    @Override
    @SuppressWarnings("rawtypes") // The interface declares the record raw.
    public ProductionExceptionHandler.Response handleSerializationError(
            ErrorHandlerContext context,
            ProducerRecord record,
            Exception failure,
            SerializationExceptionOrigin origin) {
        return ProductionExceptionHandler.Response.resume(
                observe("serializing " + origin + " for " + record.topic(), context, failure));
    }

    // The peer forgets a source record's bytes once a sink has sent anything, so they count only before processing.
    private List<ProducerRecord<byte[], byte[]>> observe(String what, ErrorHandlerContext context, Exception failure) {
        String told = "%s in %s: %s; source %s/%d/%d @%d %s"
                .formatted(
                        what,
                        context.processorNodeId(),
                        DriverRun.kindOf(failure),
                        context.topic(),
                        context.partition(),
                        context.offset(),
                        context.timestamp(),
                        Text.of(context.headers()));
        Objects.requireNonNull(journal, "The handler was not configured").observe("handler", told);
        return deadLetterTopic == null
                ? List.of()
                : List.of(new ProducerRecord<>(deadLetterTopic, what.getBytes(UTF_8)));
    }
}
