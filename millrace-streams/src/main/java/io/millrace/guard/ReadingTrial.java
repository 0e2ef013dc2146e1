package io.millrace.guard;

import io.millrace.operator.Change;
import io.millrace.support.Causes;
import io.millrace.support.JsonModule;
import io.millrace.support.SerdeFailures;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.streams.kstream.Windowed;
import org.jspecify.annotations.Nullable;

/**
 * Gives a changed deserializer some keys, or some values, that an earlier version wrote. It has failed only if it misreads
 * some and reads none, since a topic may hold stray records that the application has never minded. No serializer is
 * called, as that may register a schema.
 */
final class ReadingTrial {
    private final Deserializer<?> deserializer;
    private final Encoding earlier;
    private final boolean mayLackHeaders;
    private final Set<Object> oddValues = new HashSet<>();
    private int oddRows;
    private boolean misread;
    private boolean read;

    /** @param ofStore whether the rows are a store's, whose deserializer sees headers that no changelog has */
    ReadingTrial(Deserializer<?> deserializer, Encoding earlier, boolean ofStore) {
        this.deserializer = deserializer;
        this.earlier = earlier;
        this.mayLackHeaders = ofStore && !earlier.isPlain() && seesHeaders(deserializer);
    }

    boolean hasFailed() {
        // A number that is made to decay ends on one subnormal value, and is written again and again.
        boolean mayHaveDecayed = oddRows > 1 && oddValues.size() == 1 && earlier.equals(Encoding.UNKNOWN);
        return !read && (misread || (oddRows > 0 && !mayHaveDecayed));
    }

    void offer(String topic, Headers headers, byte[] bytes) {
        if (read) {
            return;
        }
        try {
            Object result = core(deserializer.deserialize(topic, new RecordHeaders(headers.toArray()), bytes.clone()));
            if (JsonModule.ignoresAllOf(deserializer, bytes)) {
                misread = true;
            } else if (result != null && isReinterpreted(result, bytes)) {
                oddRows++;
                oddValues.add(result);
            } else {
                // Zero has the same bits in every type of number.
                read = !(result instanceof Number number && number.doubleValue() == 0);
            }
        } catch (Exception e) {
            if (blamesBytes(e)) {
                misread = true;
            } else {
                read = true;
            }
        }
    }

    private static @Nullable Object core(@Nullable Object result) {
        if (result instanceof Change<?> change) {
            return change.newValue() != null ? change.newValue() : change.oldValue();
        }
        return result instanceof Windowed<?> windowed ? windowed.key() : result;
    }

    /** The bits of a whole number make a subnormal one, or if it is negative a NaN that no arithmetic yields. */
    private boolean isReinterpreted(Object result, byte[] bytes) {
        if (result instanceof Double number) {
            long bits = Double.doubleToRawLongBits(number);
            return !earlier.restsOn("Double") && ((bits > 0 && number < Double.MIN_NORMAL) || bits >> 48 == -1);
        }
        if (result instanceof Float number) {
            int bits = Float.floatToRawIntBits(number);
            return !earlier.restsOn("Float") && ((bits > 0 && number < Float.MIN_NORMAL) || bits >> 21 == -1);
        }
        if (result instanceof Long number && number != 0 && earlier.restsOn("Double")) {
            return Arrays.equals(
                    bytes, ByteBuffer.allocate(Long.BYTES).putLong(number).array());
        }
        return result instanceof Integer number
                && number != 0
                && earlier.restsOn("Float")
                && Arrays.equals(
                        bytes, ByteBuffer.allocate(Integer.BYTES).putInt(number).array());
    }

    /** Any other failure may be that of a deserializer that is not set up yet, or that is never meant to be called. */
    private boolean blamesBytes(Exception failure) {
        return !SerdeFailures.isOutage(failure)
                && Causes.of(failure).stream()
                        .anyMatch(cause -> isAboutBytes(cause) && (!mayLackHeaders || isFromKafka(cause)));
    }

    private static boolean isAboutBytes(Throwable cause) {
        return cause instanceof SerializationException
                || cause instanceof IOException
                || cause instanceof BufferUnderflowException
                || cause instanceof IndexOutOfBoundsException
                || cause instanceof NumberFormatException;
    }

    private static boolean isFromKafka(Throwable cause) {
        StackTraceElement[] frames = cause.getStackTrace();
        return frames.length > 0 && Encoding.isKafkas(frames[0].getClassName());
    }

    private static boolean seesHeaders(Deserializer<?> deserializer) {
        try {
            return deserializer
                            .getClass()
                            .getMethod("deserialize", String.class, Headers.class, byte[].class)
                            .getDeclaringClass()
                    != Deserializer.class;
        } catch (NoSuchMethodException e) {
            throw new LinkageError("Deserializer lacks its own method", e);
        }
    }
}
