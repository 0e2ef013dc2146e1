package io.millrace.console.page;

/**
 * A count of records.
 *
 * @param total since the tasks came to their instances
 * @param recent within a {@linkplain Report#windowMs report's window}
 * @param perSecond over the last few seconds
 */
record Amount(long total, long recent, double perSecond) {
    static final Amount NONE = new Amount(0, 0, 0);

    Amount plus(Amount other) {
        return new Amount(total + other.total, recent + other.recent, perSecond + other.perSecond);
    }
}
