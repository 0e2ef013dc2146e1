package org.apache.kafka.streams.errors;

import java.util.Collections;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Configurable;
import org.apache.kafka.streams.processor.api.Record;

/** Decides what follows an exception in a processor or punctuator. Set by {@code processing.exception.handler}. */
public interface ProcessingExceptionHandler extends Configurable {
    /**
     * Decides without dead-letter records.
     *
     * @deprecated Implement {@link #handleError}.
     */
    @Deprecated
    default ProcessingHandlerResponse handle(ErrorHandlerContext context, Record<?, ?> record, Exception exception) {
        throw new UnsupportedOperationException(getClass().getName() + " must implement handleError");
    }

    /** Decides, and may add records for dead-letter topics. The record is null if a punctuator failed. */
    default Response handleError(ErrorHandlerContext context, Record<?, ?> record, Exception exception) {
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
    enum ProcessingHandlerResponse {
        /** Skip the record and go on. */
        CONTINUE(1),
        /** Stop processing. */
        FAIL(2);

        public final String name;
        public final int id;

        ProcessingHandlerResponse(int id) {
            this.id = id;
            this.name = name();
        }
    }

    /** What happens next. */
    enum Result {
        /** Skip the record and go on. */
        RESUME(1),
        /** Stop processing. */
        FAIL(2);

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
