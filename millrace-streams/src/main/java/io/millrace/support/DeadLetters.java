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

    public static final String HEADER_PREFIX = "__streams.errors.";

    private static final String TOPIC_SETTING = "errors.dead.letter.queue.topic.name";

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
        return topic == null
                ? List.of()
                : List.of(record(topic, context.sourceRawKey(), context.sourceRawValue(), context, exception));
    }

    public static ProducerRecord<byte[], byte[]> record(
            String topic,
            byte @Nullable [] key,
            byte @Nullable [] value,
            ErrorHandlerContext context,
            Exception exception) {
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
        return new ProducerRecord<>(topic, null, timestamp, key, value, headers);
    }

    private static void add(Headers headers, String name, @Nullable String text) {
        headers.add(HEADER_PREFIX + name, text == null ? null : text.getBytes(StandardCharsets.UTF_8));
    }
}
