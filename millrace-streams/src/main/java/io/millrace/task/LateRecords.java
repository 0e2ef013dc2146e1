package io.millrace.task;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.config.MillraceSettings;
import io.millrace.state.InputCursor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.kstream.Window;
import org.jspecify.annotations.Nullable;

/** Sends a task's late records, with its other output, to the topic that the application has named for them. */
final class LateRecords {
    private static final String PREFIX = "millrace.late.v1.";

    private final Task task;
    private final @Nullable String topic;

    LateRecords(Task task) {
        this.task = task;
        // Every instance reads a global store's topic, so each would send the same records.
        this.topic = task.id().equals(TaskEnvironment.GLOBAL_TASK)
                ? null
                : new MillraceSettings(task.stores.environment.config()).lateRecordsTopic();
    }

    boolean areKept() {
        return topic != null;
    }

    /**
     * Keeps the current record.
     *
     * @param timeMs the event time of the operator or store that refused it
     */
    void keep(String operator, @Nullable Window window, long timestampMs, long timeMs) {
        InputCursor input = task.stores.input;
        // What is late again after it was read from that topic is there already, and would go round for ever.
        if (topic == null || topic.equals(input.topic())) {
            return;
        }
        Headers headers = new RecordHeaders(input.headers().toArray());
        for (var header : headers.toArray()) {
            if (header.key().startsWith(PREFIX)) {
                headers.remove(header.key());
            }
        }
        add(headers, "operator", operator);
        if (window != null) {
            add(headers, "window.start", window.start());
            add(headers, "window.end", window.end());
        }
        add(headers, "timestamp", timestampMs);
        add(headers, "lateness.ms", Math.max(0, timeMs - timestampMs));
        InputCursor.Stored stored = input.stored();
        String source = input.topic();
        if (stored == null && source != null) {
            add(headers, "topic", source);
            add(headers, "partition", input.partition());
            add(headers, "offset", input.offset());
        }
        // The producer dates it. With its own timestamp, the topic's retention could delete it at once.
        ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(
                topic,
                null,
                null,
                stored == null ? input.sourceRawKey() : stored.key(),
                stored == null ? input.sourceRawValue() : stored.value(),
                headers);
        try {
            task.outbox.send(record, task.failures.forSend(operator));
        } catch (RuntimeException e) {
            throw new HandledFailure(e);
        }
    }

    private static void add(Headers headers, String name, Object value) {
        headers.add(PREFIX + name, value.toString().getBytes(UTF_8));
    }
}
