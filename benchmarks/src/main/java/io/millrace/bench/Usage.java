package io.millrace.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.management.JMException;

/** What a JVM has used, in all its threads. The peak of resident memory is that of its whole life. */
public record Usage(long wallNanos, long cpuNanos, long allocatedBytes, long peakResidentBytes) {
    /** A reading to pass to {@link #since}. */
    public static Usage now() {
        // The first of these readings loads JMX, so the clocks are read last.
        long allocatedBytes = readAllocatedBytes();
        long peakResidentBytes = readPeakResidentBytes();
        return new Usage(System.nanoTime(), cpuNanosOf(ProcessHandle.current()), allocatedBytes, peakResidentBytes);
    }

    public static Usage since(Usage start) {
        Usage end = now();
        return new Usage(
                end.wallNanos - start.wallNanos,
                end.cpuNanos - start.cpuNanos,
                end.allocatedBytes - start.allocatedBytes,
                end.peakResidentBytes);
    }

    public static long cpuNanosOf(ProcessHandle process) {
        return process.info().totalCpuDuration().orElseThrow().toNanos();
    }

    // It includes threads that have ended. The method behind it is not in the API of Java 17.
    private static long readAllocatedBytes() {
        try {
            return (Long) ManagementFactory.getPlatformMBeanServer()
                    .getAttribute(ManagementFactory.getThreadMXBean().getObjectName(), "TotalThreadAllocatedBytes");
        } catch (JMException e) {
            throw new BenchException("This JVM does not report its allocation. Use OpenJDK 17.0.10 or later: " + e);
        }
    }

    private static long readPeakResidentBytes() {
        try {
            return Files.readAllLines(Path.of("/proc/self/status")).stream()
                    .filter(line -> line.startsWith("VmHWM:"))
                    .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) << 10)
                    .findFirst()
                    .orElseThrow();
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot read the peak of resident memory. The benchmark needs Linux.", e);
        }
    }
}
