package io.millrace.testing;

import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.apache.kafka.common.utils.Time;

/** The driver's wall clock, for its metrics. Only the test moves it. */
record MockClock(LongSupplier nowMs) implements Time {
    @Override
    public long milliseconds() {
        return nowMs.getAsLong();
    }

    @Override
    public long nanoseconds() {
        return TimeUnit.MILLISECONDS.toNanos(milliseconds());
    }

    @Override
    public void sleep(long ms) {
        throw new UnsupportedOperationException("Metrics never wait.");
    }
}
