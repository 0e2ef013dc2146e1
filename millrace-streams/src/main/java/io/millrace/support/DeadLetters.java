package io.millrace.support;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.errors.ErrorHandlerContext;
import org.jspecify.annotations.Nullable;

/** Builds the record that the built-in handlers write to the dead-letter topic: the source record and what went wrong. */
public final class DeadLetters {
    /** Builds no records. */
    public static final DeadLetters NONE = new DeadLetters(null);

    private static final String TOPIC_SETTING = "errors.dead.letter.queue.topic.name";
    private static final String HEADER_PREFIX = "__streams.errors.";

    private final @Nullable String topic;

    private DeadLetters(@Nullable String topic) {
        this.topic = topic;
    }

    public static DeadLetters configuredBy(Map<String, ?> configs) {
        Object topic = configs.get(TOPIC_SETTING);
        return topic == null ? NONE : new DeadLetters(topic.toString());
    }

    /** Returns one record, or none if no topic is set. */
    public List<ProducerRecord<byte[], byte[]>> recordsFor(ErrorHandlerContext context, Exception exception) {
        if (topic == null) {
            return List.of();
        }
        StringWriter stackTrace = new StringWriter();
        exception.printStackTrace(new PrintWriter(stackTrace));

        Headers headers = new RecordHeaders(context.headers());
        add(headers, "exception", exception.getClass().getName());
        add(headers, "message", exception.getMessage());
        add(headers, "stacktrace", stackTrace.toString());
        add(headers, "topic", context.topic());
        add(headers, "partition", Integer.toString(context.partition()));
        add(headers, "offset", Long.toString(context.offset()));

        // A producer refuses a negative timestamp, which a source record can have, but supplies a missing one.
        Long timestamp = context.timestamp() < 0 ? null : context.timestamp();
        return List.of(new ProducerRecord<>(
                topic, null, timestamp, context.sourceRawKey(), context.sourceRawValue(), headers));
    }

    private static void add(Headers headers, String name, @Nullable String text) {
        headers.add(HEADER_PREFIX + name, text == null ? null : text.getBytes(StandardCharsets.UTF_8));
    }
}
