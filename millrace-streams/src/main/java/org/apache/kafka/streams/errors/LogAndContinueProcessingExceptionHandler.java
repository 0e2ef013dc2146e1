package org.apache.kafka.streams.errors;

import io.millrace.support.DeadLetters;
import io.millrace.support.Redaction;
import java.util.Map;
import org.apache.kafka.streams.processor.api.Record;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs where a record failed in a processor and skips it, after a dead-letter record if a topic is set for those. */
public class LogAndContinueProcessingExceptionHandler implements ProcessingExceptionHandler {
    private static final Logger LOG = LoggerFactory.getLogger(LogAndContinueProcessingExceptionHandler.class);

    private DeadLetters deadLetters = DeadLetters.NONE;
    private Redaction redaction = Redaction.ON;

    @Override
    public Response handleError(ErrorHandlerContext context, Record<?, ?> record, Exception exception) {
        LOG.warn(
                "Task {} failed in node {} on the record at topic {}, partition {}, offset {}",
                context.taskId(),
                context.processorNodeId(),
                context.topic(),
                context.partition(),
                context.offset(),
                redaction.of(exception));
        return Response.resume(deadLetters.recordsFor(context, exception));
    }

    @Override
    public void configure(Map<String, ?> configs) {
        deadLetters = DeadLetters.configuredBy(configs);
        redaction = Redaction.configuredBy(configs);
    }
}
