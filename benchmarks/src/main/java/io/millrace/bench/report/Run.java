package io.millrace.bench.report;

import io.millrace.bench.Engine;
import io.millrace.bench.Usage;

/**
 * The figures of one run whose result was right.
 *
 * @param workload its name, and the options that set its conditions
 */
public record Run(String workload, int records, Engine engine, Usage usage) {
    public double recordsPerSecond() {
        return records * 1e9 / usage.wallNanos();
    }

    public double cpuMicrosPerRecord() {
        return usage.cpuNanos() / 1e3 / records;
    }

    double allocatedBytesPerRecord() {
        return (double) usage.allocatedBytes() / records;
    }

    double peakResidentMegabytes() {
        return usage.peakResidentBytes() >> 20;
    }
}
