package io.millrace.bench.workload;

/** An aggregation in windows, for which the peer needs several times as long per record. */
interface WindowedWorkload extends Workload {
    @Override
    default int defaultRecords() {
        return 1_000_000;
    }
}
