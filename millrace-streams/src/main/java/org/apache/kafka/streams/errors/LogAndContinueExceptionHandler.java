package org.apache.kafka.streams.errors;

import io.millrace.support.DeadLetters;
import io.millrace.support.Redaction;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs where a record could not be deserialized and skips it, after a dead-letter record if a topic is set for those. */
public class LogAndContinueExceptionHandler implements DeserializationExceptionHandler {
    private static final Logger LOG = LoggerFactory.getLogger(LogAndContinueExceptionHandler.class);

    private DeadLetters deadLetters = DeadLetters.NONE;
    private Redaction redaction = Redaction.ON;

    @Override
    public Response handleError(
            ErrorHandlerContext context, ConsumerRecord<byte[], byte[]> record, Exception exception) {
        LOG.warn(
                "Task {} cannot deserialize the record at topic {}, partition {}, offset {}",
                context.taskId(),
                record.topic(),
                record.partition(),
                record.offset(),
                redaction.ofSerde(exception));
        return Response.resume(deadLetters.recordsFor(context, exception));
    }

    @Override
    public void configure(Map<String, ?> configs) {
        deadLetters = DeadLetters.configuredBy(configs);
        redaction = Redaction.configuredBy(configs);
    }
}
