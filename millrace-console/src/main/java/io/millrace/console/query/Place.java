package io.millrace.console.query;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.Comparator;

/**
 * Where a row stands in a result. It names no instance, so a cursor holds through a rebalance.
 *
 * @param timeMs the start of a window or version, the end of a session, and otherwise 0
 * @param minor the start of a session, or which of a window's duplicates it is
 */
@SuppressWarnings("ArrayRecordComponent") // Compared only in order.
record Place(long timeMs, byte[] key, long minor, int partition) {
    static final Comparator<Place> ASCENDING = Comparator.comparingLong(Place::timeMs)
            .thenComparing(Place::key, Arrays::compareUnsigned)
            .thenComparingLong(Place::minor)
            .thenComparingInt(Place::partition);

    /** Duplicates are numbered as a scan meets them, so their numbers rise in either direction. */
    static final Comparator<Place> DESCENDING = Comparator.comparingLong(Place::timeMs)
            .thenComparing(Place::key, Arrays::compareUnsigned)
            .reversed()
            .thenComparingLong(Place::minor)
            .thenComparingInt(Place::partition);

    private static final byte VERSION = 1;
    private static final int FIXED_BYTES = 1 + 2 * Integer.BYTES + 2 * Long.BYTES;

    String cursor(Question question) {
        ByteBuffer bytes = ByteBuffer.allocate(FIXED_BYTES + key.length)
                .put(VERSION)
                .putInt(question.fingerprint())
                .putLong(timeMs)
                .putLong(minor)
                .putInt(partition)
                .put(key);
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes.array());
    }

    static Place of(String cursor, Question question) {
        try {
            ByteBuffer bytes = ByteBuffer.wrap(Base64.getUrlDecoder().decode(cursor));
            if (bytes.get() != VERSION || bytes.getInt() != question.fingerprint()) {
                throw new IllegalArgumentException();
            }
            long timeMs = bytes.getLong();
            long minor = bytes.getLong();
            int partition = bytes.getInt();
            return new Place(timeMs, Arrays.copyOfRange(bytes.array(), FIXED_BYTES, bytes.limit()), minor, partition);
        } catch (IllegalArgumentException | BufferUnderflowException e) {
            throw new QueryException(
                    QueryException.Reason.BAD_REQUEST,
                    "The cursor is not one of this query. Pass the 'next' of its last page, and keep its key and bounds.");
        }
    }
}
