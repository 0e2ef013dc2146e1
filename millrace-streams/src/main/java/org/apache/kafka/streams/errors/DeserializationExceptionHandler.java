package org.apache.kafka.streams.errors;

import io.millrace.support.ProcessorContextSource;
import java.util.Collections;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Configurable;
import org.apache.kafka.streams.processor.ProcessorContext;

/** Decides what follows an input record that cannot be deserialized. Set by {@code deserialization.exception.handler}. */
public interface DeserializationExceptionHandler extends Configurable {
    /**
     * Decides with the task's own context.
     *
     * @deprecated Implement {@link #handleError}.
     */
    @Deprecated
    default DeserializationHandlerResponse handle(
            ProcessorContext context, ConsumerRecord<byte[], byte[]> record, Exception exception) {
        throw new UnsupportedOperationException(getClass().getName() + " must implement handleError");
    }

    /**
     * Decides without dead-letter records.
     *
     * @deprecated Implement {@link #handleError}.
     */
    @Deprecated
    default DeserializationHandlerResponse handle(
            ErrorHandlerContext context, ConsumerRecord<byte[], byte[]> record, Exception exception) {
        return handle(
                context instanceof ProcessorContextSource source ? source.processorContext() : null, record, exception);
    }

    /** Decides, and may add records for dead-letter topics. */
    default Response handleError(
            ErrorHandlerContext context, ConsumerRecord<byte[], byte[]> record, Exception exception) {
        return switch (handle(context, record, exception)) {
            case CONTINUE -> Response.resume();
            case FAIL -> Response.fail();
        };
    }

    /**
     * The decision of the older methods.
     *
     * @deprecated Use {@link Response}.
     */
    @Deprecated
    enum DeserializationHandlerResponse {
        /** Skip the record and go on. */
        CONTINUE(0),
        /** Stop processing. */
        FAIL(1);

        public final String name;
        public final int id;

        DeserializationHandlerResponse(int id) {
            this.id = id;
            this.name = name();
        }
    }

    /** What happens next. */
    enum Result {
        /** Skip the record and go on. */
        RESUME(0),
        /** Stop processing. */
        FAIL(1);

        public final String name;
        public final int id;

        Result(int id) {
            this.id = id;
            this.name = name();
        }
    }

    /** A decision, and the records to write to dead-letter topics before it takes effect. */
    class Response {
        private final Result result;
        private final List<ProducerRecord<byte[], byte[]>> deadLetterQueueRecords;

        private Response(Result result, List<ProducerRecord<byte[], byte[]>> deadLetterQueueRecords) {
            this.result = result;
            this.deadLetterQueueRecords = deadLetterQueueRecords == null ? List.of() : deadLetterQueueRecords;
        }

        public static Response fail(List<ProducerRecord<byte[], byte[]>> deadLetterQueueRecords) {
            return new Response(Result.FAIL, deadLetterQueueRecords);
        }

        public static Response fail() {
            return fail(List.of());
        }

        public static Response resume(List<ProducerRecord<byte[], byte[]>> deadLetterQueueRecords) {
            return new Response(Result.RESUME, deadLetterQueueRecords);
        }

        public static Response resume() {
            return resume(List.of());
        }

        public Result result() {
            return result;
        }

        /** The records, never null and not modifiable. */
        public List<ProducerRecord<byte[], byte[]>> deadLetterQueueRecords() {
            return Collections.unmodifiableList(deadLetterQueueRecords);
        }
    }
}
