package org.apache.kafka.streams.errors;

import java.util.Collections;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Configurable;

/** Decides what follows an output record that cannot be serialized or sent. Set by {@code production.exception.handler}. */
public interface ProductionExceptionHandler extends Configurable {
    /**
     * Decides on a failed send, without a context.
     *
     * @deprecated Implement {@link #handleError}.
     */
    @Deprecated
    default ProductionExceptionHandlerResponse handle(ProducerRecord<byte[], byte[]> record, Exception exception) {
        throw new UnsupportedOperationException(getClass().getName() + " must implement handleError");
    }

    /**
     * Decides on a failed send, without dead-letter records.
     *
     * @deprecated Implement {@link #handleError}.
     */
    @Deprecated
    default ProductionExceptionHandlerResponse handle(
            ErrorHandlerContext context, ProducerRecord<byte[], byte[]> record, Exception exception) {
        return handle(record, exception);
    }

    /** Decides on a failed send, and may add records for dead-letter topics. */
    default Response handleError(
            ErrorHandlerContext context, ProducerRecord<byte[], byte[]> record, Exception exception) {
        return Response.of(handle(context, record, exception));
    }

    /**
     * Decides on a failed serialization, without a context.
     *
     * @deprecated Implement {@link #handleSerializationError}.
     */
    @Deprecated
    @SuppressWarnings("rawtypes")
    default ProductionExceptionHandlerResponse handleSerializationException(
            ProducerRecord record, Exception exception) {
        return ProductionExceptionHandlerResponse.FAIL;
    }

    /**
     * Decides on a failed serialization, without dead-letter records.
     *
     * @deprecated Implement {@link #handleSerializationError}.
     */
    @Deprecated
    @SuppressWarnings("rawtypes")
    default ProductionExceptionHandlerResponse handleSerializationException(
            ErrorHandlerContext context,
            ProducerRecord record,
            Exception exception,
            SerializationExceptionOrigin origin) {
        return handleSerializationException(record, exception);
    }

    /** Decides on a failed serialization, and may add records for dead-letter topics. Fails unless overridden. */
    @SuppressWarnings("rawtypes")
    default Response handleSerializationError(
            ErrorHandlerContext context,
            ProducerRecord record,
            Exception exception,
            SerializationExceptionOrigin origin) {
        return Response.of(handleSerializationException(context, record, exception, origin));
    }

    /** The part of a record that could not be serialized. */
    enum SerializationExceptionOrigin {
        KEY,
        VALUE
    }

    /**
     * The decision of the older methods.
     *
     * @deprecated Use {@link Response}.
     */
    @Deprecated
    enum ProductionExceptionHandlerResponse {
        /** Skip the record and go on. */
        CONTINUE(0),
        /** Stop processing. */
        FAIL(1),
        /** Try again. Counts as a failure unless the error is retriable. */
        RETRY(2);

        public final String name;
        public final int id;

        ProductionExceptionHandlerResponse(int id) {
            this.id = id;
            this.name = name();
        }
    }

    /** What happens next. */
    enum Result {
        /** Skip the record and go on. */
        RESUME(0),
        /** Stop processing. */
        FAIL(1),
        /** Try again. Counts as a failure unless the error is retriable. */
        RETRY(2);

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

        public static Response retry() {
            return new Response(Result.RETRY, List.of());
        }

        public Result result() {
            return result;
        }

        /** The records, never null and not modifiable. */
        public List<ProducerRecord<byte[], byte[]>> deadLetterQueueRecords() {
            return Collections.unmodifiableList(deadLetterQueueRecords);
        }

        private static Response of(ProductionExceptionHandlerResponse response) {
            return switch (response) {
                case CONTINUE -> resume();
                case FAIL -> fail();
                case RETRY -> retry();
            };
        }
    }
}
