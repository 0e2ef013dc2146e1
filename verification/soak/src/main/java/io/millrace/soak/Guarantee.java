package io.millrace.soak;

import java.util.Locale;

/** The values of {@code processing.guarantee}, and its absence. */
enum Guarantee {
    EXACTLY_ONCE_V2,
    /** The setting is left unset: state is exact, and outputs may repeat. */
    DEFAULT,
    AT_LEAST_ONCE;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
