package org.apache.kafka.streams.errors;

/** Decides what follows an exception that ends a processing thread. */
public interface StreamsUncaughtExceptionHandler {
    StreamThreadExceptionResponse handle(Throwable exception);

    /** How much is stopped. */
    enum StreamThreadExceptionResponse {
        /** Start a new thread in place of the failed one. */
        REPLACE_THREAD(0, "REPLACE_THREAD"),
        /** Stop this instance. */
        SHUTDOWN_CLIENT(1, "SHUTDOWN_KAFKA_STREAMS_CLIENT"),
        /** Ask every instance of the application to stop. */
        SHUTDOWN_APPLICATION(2, "SHUTDOWN_KAFKA_STREAMS_APPLICATION");

        public final String name;
        public final int id;

        StreamThreadExceptionResponse(int id, String name) {
            this.id = id;
            this.name = name;
        }
    }
}
