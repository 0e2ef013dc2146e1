package io.millrace.console.query;

import io.millrace.state.StoreKind;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A query in bytes, as every partition gets it. Bounds are inclusive.
 *
 * @param key the key, the prefix, or the start of the range; null leaves it open
 * @param toMs for {@link Form#AS_OF}, the time
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Question(
        String store,
        Form form,
        byte @Nullable [] key,
        byte @Nullable [] toKey,
        long fromMs,
        long toMs,
        boolean descending) {
    /** So that a question and its cursor fit in a URL between instances. */
    static final int MAX_KEY_BYTES = 8 * 1024;

    /** Sent by name. */
    enum Form {
        KEY("keys"),
        AS_OF("keys with asOf"),
        RANGE("range"),
        PREFIX("prefix"),
        WINDOWS("windows"),
        SESSIONS("sessions"),
        VERSIONS("versions");

        final String label;

        Form(String label) {
            this.label = label;
        }

        static List<Form> of(StoreKind kind) {
            return switch (kind) {
                case KEY_VALUE -> List.of(KEY, RANGE, PREFIX);
                case WINDOW -> List.of(WINDOWS);
                case SESSION -> List.of(SESSIONS);
                case VERSIONED -> List.of(KEY, AS_OF, VERSIONS);
            };
        }
    }

    Question {
        if ((key != null && key.length > MAX_KEY_BYTES) || (toKey != null && toKey.length > MAX_KEY_BYTES)) {
            throw new QueryException(
                    QueryException.Reason.BAD_KEY,
                    "A key in a query can have at most %d bytes.".formatted(MAX_KEY_BYTES));
        }
        if (key != null && toKey != null && Arrays.compareUnsigned(key, toKey) > 0) {
            throw new QueryException(
                    QueryException.Reason.BAD_REQUEST,
                    "'from' comes after 'to'. Keys are ordered by their bytes, so negative numbers follow positive ones.");
        }
        if (fromMs < 0 || fromMs > toMs) {
            throw new QueryException(
                    QueryException.Reason.BAD_REQUEST, "Times cannot be before 1970, and 'from' cannot be after 'to'.");
        }
    }

    Question(String store, Form form, byte @Nullable [] key, byte @Nullable [] toKey) {
        this(store, form, key, toKey, 0, Long.MAX_VALUE);
    }

    Question(String store, Form form, byte @Nullable [] key, byte @Nullable [] toKey, long fromMs, long toMs) {
        this(store, form, key, toKey, fromMs, toMs, false);
    }

    Question ordered(boolean lastFirst) {
        return new Question(store, form, key, toKey, fromMs, toMs, lastFirst);
    }

    Comparator<Place> order() {
        return descending ? Place.DESCENDING : Place.ASCENDING;
    }

    /** The one key that it is about, if there is one. */
    byte @Nullable [] onlyKey() {
        return form == Form.RANGE || form == Form.PREFIX ? null : key;
    }

    boolean wantsOneRow() {
        return form == Form.KEY || form == Form.AS_OF;
    }

    /** The same in every process. */
    int fingerprint() {
        return Objects.hash(store, form.name(), Arrays.hashCode(key), Arrays.hashCode(toKey), fromMs, toMs)
                + (descending ? 1 : 0);
    }
}
