package io.millrace.soak;

import java.util.Locale;

/** The values of {@code processing.guarantee}. */
enum Guarantee {
    EXACTLY_ONCE_V2,
    AT_LEAST_ONCE;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
