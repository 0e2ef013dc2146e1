package io.millrace.bench;

import io.millrace.bench.data.Checksum;

/**
 * One run of one workload on one engine.
 *
 * @param uncommitted the records of input and repartition topics that it left without a committed offset
 */
record Trial(Usage usage, long uncommitted, Checksum result, long outputRecords, long internalRecords) {
    /** Every engine is held to the same plain computation, so engines that pass also agree with each other. */
    void check(String description, Checksum expected) {
        if (uncommitted != 0) {
            throw new BenchException("%s left %,d records uncommitted, so it did not finish its work."
                    .formatted(description, uncommitted));
        }
        if (!result.equals(expected)) {
            throw new BenchException("%s gave a wrong result: %s, where the plain computation gives %s."
                    .formatted(description, result, expected));
        }
    }
}
