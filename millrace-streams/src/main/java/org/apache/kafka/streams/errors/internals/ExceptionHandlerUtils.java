package org.apache.kafka.streams.errors.internals;

import io.millrace.support.DeadLetters;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.streams.errors.ErrorHandlerContext;

/** Not public API. Builds the dead letters of the built-in handlers, with a key and value of the caller's choice. */
public class ExceptionHandlerUtils {
    public static final String HEADER_ERRORS_EXCEPTION_NAME = DeadLetters.HEADER_PREFIX + "exception";
    public static final String HEADER_ERRORS_STACKTRACE_NAME = DeadLetters.HEADER_PREFIX + "stacktrace";
    public static final String HEADER_ERRORS_EXCEPTION_MESSAGE_NAME = DeadLetters.HEADER_PREFIX + "message";
    public static final String HEADER_ERRORS_TOPIC_NAME = DeadLetters.HEADER_PREFIX + "topic";
    public static final String HEADER_ERRORS_PARTITION_NAME = DeadLetters.HEADER_PREFIX + "partition";
    public static final String HEADER_ERRORS_OFFSET_NAME = DeadLetters.HEADER_PREFIX + "offset";

    public static boolean shouldBuildDeadLetterQueueRecord(String topic) {
        return topic != null;
    }

    /** Returns one record, or none if the topic is null. */
    public static List<ProducerRecord<byte[], byte[]>> maybeBuildDeadLetterQueueRecords(
            String topic, byte[] key, byte[] value, ErrorHandlerContext context, Exception exception) {
        return topic == null ? List.of() : List.of(DeadLetters.record(topic, key, value, context, exception));
    }

    public static ProducerRecord<byte[], byte[]> buildDeadLetterQueueRecord(
            String topic, byte[] key, byte[] value, ErrorHandlerContext context, Exception exception) {
        if (topic == null) {
            throw new InvalidConfigurationException(
                    "A dead letter needs a topic. Set errors.dead.letter.queue.topic.name.");
        }
        return DeadLetters.record(topic, key, value, context, exception);
    }
}
