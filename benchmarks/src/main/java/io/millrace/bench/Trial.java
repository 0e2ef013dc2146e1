package io.millrace.bench;

import io.millrace.bench.data.Checksum;

/**
 * One run of one workload on one engine.
 *
 * @param uncommitted the records of input and repartition topics that it left without a committed offset
 */
record Trial(Usage usage, long uncommitted, Checksum result, long outputRecords, long internalRecords) {
    /**
     * Every engine is held to the same plain computation, so engines that pass also agree with each other.
     *
     * @return false if Kafka Streams gave a wrong result. That of any other engine is a fault of ours, and is thrown.
     */
    boolean check(String workload, Engine engine, Checksum expected) {
        String description = workload + " on " + engine;
        if (uncommitted != 0) {
            throw new BenchException("%s left %,d records uncommitted, so it did not finish its work."
                    .formatted(description, uncommitted));
        }
        if (!result.equals(expected) && engine != Engine.PEER && engine != Engine.TUNED_PEER) {
            throw new BenchException("%s gave a wrong result: %s, where the plain computation gives %s."
                    .formatted(description, result, expected));
        }
        return result.equals(expected);
    }
}
