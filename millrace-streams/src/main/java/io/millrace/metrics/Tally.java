package io.millrace.metrics;

import org.apache.kafka.common.metrics.Measurable;
import org.apache.kafka.common.metrics.MetricConfig;
import org.apache.kafka.common.metrics.stats.CumulativeSum;
import org.apache.kafka.common.metrics.stats.Max;
import org.apache.kafka.common.metrics.stats.Min;
import org.apache.kafka.common.metrics.stats.Rate;
import org.apache.kafka.common.metrics.stats.WindowedSum;

/**
 * Sums up events that each have a value. Its one writer adds them to plain fields, and publishes them to the sample
 * windows, which any thread may read, once a turn.
 */
public final class Tally {
    private final boolean on;
    private final MetricConfig sampling;
    private final WindowedSum counts = new WindowedSum();
    private final WindowedSum sums = new WindowedSum();
    private final Rate rate = new Rate();
    private final Min minimum = new Min();
    private final Max maximum = new Max();
    // Micrometer takes a metric for a counter only if it is of exactly this class. Its readers do not take our lock, so
    // they may see an older total.
    private final CumulativeSum totalCount = new CumulativeSum();
    private final CumulativeSum totalSum = new CumulativeSum();

    private long count;
    private double sum;
    private double least = Double.POSITIVE_INFINITY;
    private double greatest = Double.NEGATIVE_INFINITY;

    Tally(boolean on, MetricConfig sampling) {
        this.on = on;
        this.sampling = sampling;
    }

    /** Whether the recording level includes it, so that a value is worth measuring. */
    public boolean isOn() {
        return on;
    }

    /** Adds one event. */
    public void add(double value) {
        if (on) {
            count++;
            sum += value;
            widen(value);
        }
    }

    /** Adds events that were measured together, and so count as equal. */
    public void add(long events, double total) {
        if (on && events > 0) {
            count += events;
            sum += total;
            widen(total / events);
        }
    }

    void add(long events, double total, double lowest, double highest) {
        if (on) {
            count += events;
            sum += total;
            widen(lowest);
            widen(highest);
        }
    }

    private void widen(double value) {
        if (value < least) {
            least = value;
        }
        if (value > greatest) {
            greatest = value;
        }
    }

    /** For a tally with several writers, which must use nothing else. */
    synchronized void record(double value, long nowMs) {
        add(value);
        publish(nowMs);
    }

    /** Adds to the value of an event that has been {@linkplain #record recorded}. The minimum stays as it is. */
    synchronized void raise(double value, double by, long nowMs) {
        if (on) {
            totalSum.record(sampling, by, nowMs);
            sums.record(sampling, by, nowMs);
            maximum.record(sampling, value + by, nowMs);
        }
    }

    boolean hasNews() {
        return count > 0;
    }

    synchronized void publish(long nowMs) {
        if (count == 0) {
            return;
        }
        totalCount.record(sampling, (double) count, nowMs);
        totalSum.record(sampling, sum, nowMs);
        counts.record(sampling, (double) count, nowMs);
        rate.record(sampling, (double) count, nowMs);
        sums.record(sampling, sum, nowMs);
        minimum.record(sampling, least, nowMs);
        maximum.record(sampling, greatest, nowMs);
        count = 0;
        sum = 0;
        least = Double.POSITIVE_INFINITY;
        greatest = Double.NEGATIVE_INFINITY;
    }

    synchronized double read(Meter.Statistic statistic, long nowMs) {
        return switch (statistic) {
            case TOTAL_COUNT -> totalCount.measure(sampling, nowMs);
            case TOTAL_SUM -> totalSum.measure(sampling, nowMs);
            case RATE -> rate.measure(sampling, nowMs);
            case AVERAGE -> sums.measure(sampling, nowMs) / counts.measure(sampling, nowMs);
            case MINIMUM -> minimum.measure(sampling, nowMs);
            case MAXIMUM -> maximum.measure(sampling, nowMs);
        };
    }

    Measurable measurable(Meter.Statistic statistic) {
        return switch (statistic) {
            case TOTAL_COUNT -> totalCount;
            case TOTAL_SUM -> totalSum;
            default -> (unused, nowMs) -> read(statistic, nowMs);
        };
    }
}
