package io.millrace.spi;

import java.util.stream.Stream;
import org.apache.kafka.streams.errors.StreamsException;

/**
 * Why a thread failed.
 *
 * @param cause the class of the innermost exception
 * @param message Millrace's own words, or nothing. Those of other exceptions may quote records, and stay in the log.
 */
public record Failure(long atMs, String cause, String message) {
    /** Causes can form a cycle. */
    private static final int MAX_DEPTH = 20;

    public static Failure of(Throwable thrown, long atMs) {
        Throwable innermost = Stream.iterate(thrown, cause -> cause != null, Throwable::getCause)
                .limit(MAX_DEPTH)
                .reduce(thrown, (outer, inner) -> inner);
        return new Failure(atMs, innermost.getClass().getName(), ownWords(thrown));
    }

    private static String ownWords(Throwable thrown) {
        String message = thrown.getMessage();
        if (!(thrown instanceof StreamsException) || message == null) {
            return "";
        }
        // An exception that was made of its cause alone repeats that cause's message.
        return message.equals(String.valueOf(thrown.getCause())) ? "" : message;
    }
}
