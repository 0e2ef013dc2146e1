package io.millrace.bench.doors;

import io.millrace.bench.BenchException;
import java.util.List;

/**
 * What one kind of operation took on one engine.
 *
 * @param answers a fingerprint of the answers, which must not depend on the engine
 */
record Timing(String operation, long count, long wallNanos, long cpuNanos, long answers) {
    static Timing parse(String line) {
        String[] fields = line.split("\t", -1);
        return new Timing(
                fields[0],
                Long.parseLong(fields[1]),
                Long.parseLong(fields[2]),
                Long.parseLong(fields[3]),
                Long.parseLong(fields[4]));
    }

    String line() {
        return operation + "\t" + count + "\t" + wallNanos + "\t" + cpuNanos + "\t" + answers;
    }

    double wallMicros() {
        return wallNanos / 1e3 / count;
    }

    double cpuMicros() {
        return cpuNanos / 1e3 / count;
    }

    /** Both lists are of one door, and so have the same operations in the same order. */
    static void requireSameAnswers(List<Timing> ours, List<Timing> peers) {
        for (int i = 0; i < ours.size(); i++) {
            if (ours.get(i).answers != peers.get(i).answers) {
                throw new BenchException("The engines' answers differ for: " + ours.get(i).operation);
            }
        }
    }
}
